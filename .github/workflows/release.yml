# A tag such as v0.1.0 builds binaries and wheels, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    name: ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # On Linux this builds in a manylinux container, so that the binary runs on old systems too.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --profile dist --locked --out wheels

      - name: Try the wheel
        run: |
          python -m pip install --no-index --find-links wheels turnlint
          if [ "$GITHUB_REF_TYPE" = tag ]; then
            [ "$(turnlint --version)" = "turnlint ${GITHUB_REF_NAME#v}" ]
          fi
          cd "$RUNNER_TEMP"
          turnlint init course
          turnlint check course
          turnlint build course -o site
          python -c "import turnlint; assert turnlint.check('course')"

      - name: Pack the wheel's binary by itself
        run: |
          name="turnlint-$TARGET"
          mkdir -p dist "$name/completions"
          python -m zipfile -e wheels/*.whl unpacked
          install unpacked/*.data/scripts/turnlint* "$name"
          cp README.md LICENSE-* "$name"
          turnlint man "$name/man"
          for shell in bash zsh fish powershell; do
            turnlint completions "$shell" > "$name/completions/turnlint.$shell"
          done
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
          cp wheels/*.whl dist

      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: dist
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          cd dist
          sha256sum -- * > ../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- * ../SHA256SUMS
