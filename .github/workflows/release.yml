# A tag such as v1.2.3 publishes a wheel and a plain binary for each system. A run by hand only builds and tries them.
name: release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, ubuntu-24.04-arm, macos-15]
    steps:
      - uses: actions/checkout@v7
      - name: Hold the tag to the version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install 1.95 --profile minimal --no-self-update
      - run: .ci/wheel dist --profile full
        env:
          RUSTUP_TOOLCHAIN: "1.95"
          # What `deltacheck init` puts into a job.
          DELTACHECK_ACTION: ${{ github.repository }}@${{ github.ref_name }}
      - run: .ci/try-wheel dist
      - uses: actions/upload-artifact@v7
        with:
          name: dist-${{ matrix.system }}
          path: dist

  publish:
    needs: build
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: dist-*
          merge-multiple: true
      - run: |
          sha256sum deltacheck-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes deltacheck-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
