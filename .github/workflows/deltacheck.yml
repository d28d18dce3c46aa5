# Systems and engines by shards. A change runs the pinned gate, and each night runs a fresh seed.
name: deltacheck

on:
  pull_request:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  campaign:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15]
        engine: [deltalake, sail]
        shard: [1, 2, 3, 4]
        exclude:
          - { system: macos-15, engine: sail }
    steps:
      - uses: actions/checkout@v7
      - uses: ./
        with:
          install: ${{ matrix.engine }}
          artifact: shard-${{ matrix.system }}-${{ matrix.engine }}-${{ matrix.shard }}
          arguments: |
            --engine=${{ matrix.engine }}
            --shard=${{ matrix.shard }}/4
            --seed=${{ github.event_name == 'pull_request' && 1 || github.run_id }}
            ${{ github.event_name == 'pull_request' && '--cases=200' || '--time=30m' }}

  report:
    needs: campaign
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-${{ matrix.system }}-*
          path: shards
      - uses: ./
        with:
          command: report
          out: deltacheck-report
          artifact: deltacheck-report-${{ matrix.system }}
          arguments: |
            shards
            --gate
