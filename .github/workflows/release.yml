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
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      SCRIPTS: venv/${{ startsWith(matrix.os, 'windows') && 'Scripts' || 'bin' }}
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
          python -m venv venv
          "$SCRIPTS/pip" install --no-index wheels/*.whl
          "$SCRIPTS/caserun" run --strict
          "$SCRIPTS/caserun" examples/tests -e examples/fast.cpp --strict
      - name: Pack the same binary by itself
        run: |
          mkdir dist
          cp wheels/*.whl dist
          if [[ $RUNNER_OS == Windows ]]; then
            7z a "dist/caserun-$TARGET.zip" LICENSE-* "./$SCRIPTS/caserun.exe"
          else
            tar -czf "dist/caserun-$TARGET.tar.gz" LICENSE-* -C "$SCRIPTS" caserun
          fi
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
