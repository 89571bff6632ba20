name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners give the libraries that load on the most Linux systems.
          - name: linux-x86_64
            runner: ubuntu-22.04
            platforms: linux-x86_64
            targets: x86_64-unknown-linux-gnu
          - name: linux-arm64
            runner: ubuntu-22.04-arm
            platforms: linux-arm64
            targets: aarch64-unknown-linux-gnu
          - name: windows
            runner: windows-2022
            platforms: windows-x86_64,windows-arm64
            targets: x86_64-pc-windows-msvc aarch64-pc-windows-msvc
          - name: macos
            runner: macos-14
            platforms: macos
            targets: x86_64-apple-darwin aarch64-apple-darwin
          - name: android
            runner: ubuntu-24.04
            platforms: android-arm64,android-x86_64
            targets: aarch64-linux-android x86_64-linux-android
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add ${{ matrix.targets }}
      - name: Use the NDK's linkers
        if: matrix.name == 'android'
        run: |
          tools="$ANDROID_NDK_LATEST_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin"
          {
            echo "CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER=$tools/aarch64-linux-android24-clang"
            echo "CARGO_TARGET_X86_64_LINUX_ANDROID_LINKER=$tools/x86_64-linux-android24-clang"
          } >> "$GITHUB_ENV"
      - run: cargo xtask package --platform ${{ matrix.platforms }}
      - uses: actions/upload-artifact@v4
        with:
          name: libraries-${{ matrix.name }}
          path: dist/bin/
          if-no-files-found: error

  assemble:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: libraries-*
          merge-multiple: true
          path: dist/bin
      - run: cargo xtask package --prebuilt dist/bin
      - name: Draft a release, if the tag is the workspace's version
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          version="${GITHUB_REF_NAME#v}"
          gh release create "$GITHUB_REF_NAME" --draft --title "Skitter $version" --notes "" \
            "dist/skitter-$version.zip" "dist/skitter-demo-$version.zip"
