# Builds a binary for each system when a version is tagged, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: weft }
          - { runner: macos-latest, target: aarch64-apple-darwin, binary: weft }
          - { runner: macos-latest, target: x86_64-apple-darwin, binary: weft }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, binary: weft.exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add ${{ matrix.target }}
      - if: runner.os == 'Linux'
        run: .ci/build-linux
      - if: runner.os != 'Linux'
        run: cargo build --locked --release --target ${{ matrix.target }}
        env:
          # So that Windows needs no Visual C++ runtime.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      - run: mkdir dist && .ci/package ${{ matrix.target }} target/${{ matrix.target }}/release/${{ matrix.binary }} dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --draft --repo "$GITHUB_REPOSITORY" ./*
        env:
          GH_TOKEN: ${{ github.token }}
