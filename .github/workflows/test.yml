name: Test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  lint-and-test:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    env:
      # The third-party rigs cannot be redistributed with the project, so their tests are skipped.
      SKITTER_RIGS: ""
      GODOT_VERSION: 4.6.3-stable
    steps:
      - uses: actions/checkout@v5
        with:
          # The API check compares with each release.
          fetch-depth: 0
      - uses: Swatinem/rust-cache@v2
      - name: Get the release export template
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          cd "$RUNNER_TEMP"
          gh release download "$GODOT_VERSION" --repo godotengine/godot-builds --pattern "Godot_v${GODOT_VERSION}_export_templates.tpz"
          unzip -j ./*.tpz templates/linux_release.x86_64
          echo "GODOT_TEMPLATE=$PWD/linux_release.x86_64" >> "$GITHUB_ENV"
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-2025, macos-26]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: Swatinem/rust-cache@v2
      - run: cargo xtask test
