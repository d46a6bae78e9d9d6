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
          # The oldest runner, since a binary needs a C library at least as new as its builder's.
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu, binary: weft }
          - { runner: macos-latest, target: aarch64-apple-darwin, binary: weft }
          - { runner: macos-latest, target: x86_64-apple-darwin, binary: weft }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, binary: weft.exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      BUILT: target/${{ matrix.target }}/release
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && rustup target add ${{ matrix.target }}
      - run: cargo build --locked --release --target ${{ matrix.target }}
      - name: Pack
        run: |
          mkdir dist weft
          cp -R "$BUILT/${{ matrix.binary }}" README.md LICENSE-* docs screenshots weft
          tar czf "dist/weft-${{ matrix.target }}.tar.gz" weft
      - if: runner.os == 'Linux'
        run: .ci/package-deb "$BUILT/weft" dist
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
