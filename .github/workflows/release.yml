name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # The Linux builds are made against glibc 2.17, so that they run on any later one.
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: ${{ runner.os == 'Linux' && '2014' || 'off' }}
          args: --release --out wheels
      - name: Install the wheel and run the cases
        run: |
          python3 -m venv "$RUNNER_TEMP/venv"
          "$RUNNER_TEMP/venv/bin/pip" install --no-index wheels/*.whl
          "$RUNNER_TEMP/venv/bin/caserun" run --strict
          "$RUNNER_TEMP/venv/bin/caserun" examples/tests -e examples/fast.cpp --strict
      - name: Pack the same binary by itself
        run: |
          mkdir dist
          cp wheels/*.whl dist
          tar -czf "dist/caserun-$TARGET.tar.gz" LICENSE-* -C "$RUNNER_TEMP/venv/bin" caserun
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Attach everything to a draft release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          # The tag must name the version that was built.
          ls "caserun-${GITHUB_REF_NAME#v}-"*.whl
          sha256sum caserun-* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes caserun-* SHA256SUMS
