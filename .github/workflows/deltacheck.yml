# Engines by shards. A change runs the pinned gate, and each night runs a fresh seed.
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
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        engine: [deltalake, sail]
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: ./
        with:
          install: ${{ matrix.engine }}
          artifact: shard-${{ matrix.engine }}-${{ matrix.shard }}
          arguments: |
            --engine=${{ matrix.engine }}
            --shard=${{ matrix.shard }}/4
            --seed=${{ github.event_name == 'pull_request' && 1 || github.run_id }}
            ${{ github.event_name == 'pull_request' && '--cases=200' || '--time=30m' }}

  report:
    needs: campaign
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: ./
        with:
          command: report
          out: deltacheck-report
          artifact: deltacheck-report
          arguments: |
            shards
            --gate
