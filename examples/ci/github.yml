# Save this as .github/workflows/cases.yml. On a machine too noisy for timings, install valgrind and
# give bench --measure instructions.
name: Cases
on: [push, pull_request]
env:
  CASERUN_GIT: ${{ vars.CASERUN_GIT }}
  CASERUN_REV: ${{ vars.CASERUN_REV }}
jobs:
  install:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/cache@v5
        id: cache
        with:
          path: ~/.cargo/bin/caserun
          key: caserun-ubuntu-24.04-${{ env.CASERUN_REV }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --locked --git "$CASERUN_GIT" --rev "$CASERUN_REV"
  shard:
    needs: install
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/cache/restore@v5
        with:
          path: ~/.cargo/bin/caserun
          key: caserun-ubuntu-24.04-${{ env.CASERUN_REV }}
          fail-on-cache-miss: true
      - run: caserun run tests -e sol.cpp --strict --shard ${{ matrix.shard }}/3 --json shard-${{ matrix.shard }}.json
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json
  merge:
    needs: shard
    if: always()
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
          merge-multiple: true
      - uses: actions/cache/restore@v5
        with:
          path: ~/.cargo/bin/caserun
          key: caserun-ubuntu-24.04-${{ env.CASERUN_REV }}
          fail-on-cache-miss: true
      - run: caserun report shard-*.json
  speed:
    needs: install
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
      - uses: actions/cache/restore@v5
        with:
          path: ~/.cargo/bin/caserun
          key: caserun-ubuntu-24.04-${{ env.CASERUN_REV }}
          fail-on-cache-miss: true
      - run: caserun bench tests -e sol.cpp --strict --base git:HEAD~1 --budget 1m
