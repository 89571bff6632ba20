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
      fail-fast: false
      matrix:
        # Those with no targets use xtask's own toolchains, so the runner's glibc does not matter.
        include:
          - platforms: linux-x86_64
            runner: ubuntu-24.04
          - platforms: linux-arm64
            runner: ubuntu-24.04
          - platforms: web,web-threads
            runner: ubuntu-24.04
          - platforms: windows-x86_64
            runner: windows-2025
            targets: x86_64-pc-windows-msvc
          - platforms: windows-arm64
            runner: windows-2025
            targets: aarch64-pc-windows-msvc
          - platforms: macos
            runner: macos-26
            targets: x86_64-apple-darwin aarch64-apple-darwin
          - platforms: android-arm64,android-x86_64
            runner: ubuntu-24.04
            targets: aarch64-linux-android x86_64-linux-android
    name: ${{ matrix.platforms }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - if: matrix.targets
        run: rustup target add ${{ matrix.targets }}
      - if: ${{ !matrix.targets }}
        uses: mamba-org/setup-micromamba@v2
      - name: Use the NDK's linkers
        if: startsWith(matrix.platforms, 'android')
        run: |
          tools="$ANDROID_NDK_LATEST_HOME/toolchains/llvm/prebuilt/linux-x86_64/bin"
          {
            echo "CARGO_TARGET_AARCH64_LINUX_ANDROID_LINKER=$tools/aarch64-linux-android24-clang"
            echo "CARGO_TARGET_X86_64_LINUX_ANDROID_LINKER=$tools/x86_64-linux-android24-clang"
          } >> "$GITHUB_ENV"
      - run: cargo xtask package --platform ${{ matrix.platforms }} ${{ !matrix.targets && '--cross' || '' }}
      - uses: actions/upload-artifact@v4
        with:
          name: libraries-${{ strategy.job-index }}
          path: dist/bin/
          if-no-files-found: error

  assemble:
    needs: build
    # A platform that failed is left out of the zips.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v4
        with:
          pattern: libraries-*
          merge-multiple: true
          path: dist/bin
      - run: cargo xtask package --prebuilt dist/bin
      - name: Draft a release, if the tag is the workspace's version
        env:
          GH_TOKEN: ${{ github.token }}
          IS_WHOLE: ${{ needs.build.result == 'success' }}
        run: |
          version="${GITHUB_REF_NAME#v}"
          {
            [ "$IS_WHOLE" = true ] || printf '**Some platforms failed to build.**\n\n'
            printf 'Libraries in this release:\n\n'
            (cd dist/bin && printf -- '- %s\n' *)
          } > notes.md
          gh release create "$GITHUB_REF_NAME" --draft --title "Skitter $version" --notes-file notes.md \
            dist/skitter{,-asset-library,-demo}-"$version.zip"
