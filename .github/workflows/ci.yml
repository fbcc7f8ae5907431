name: CI
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v6
      - uses: actions/cache@v5
        with:
          path: |
            /usr/local/cargo/registry
            target
          key: ${{ github.job }}-1.95-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: rustup component add rustfmt clippy
      # It installs Windows's Python and g++, for the tests under Wine.
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: bash .ci/run

  native:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    env:
      CASERUN_NO_SKIPS: 1
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal
      - run: cargo +1.95 test --locked

  speed:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 2
      - uses: actions/cache@v5
        with:
          path: |
            ~/.cargo/registry
            target
          key: ${{ github.job }}-1.95-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      # The checkout is a merge commit, whose first parent is the target branch.
      - run: cargo run --locked --release -- bench --filter 'full-size*' --base git:HEAD~1 --threshold 15
