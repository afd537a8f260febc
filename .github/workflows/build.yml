name: Build, test and package

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.system }}
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15, windows-2025]
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.95"
    steps:
      - uses: actions/checkout@v5

      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Install Rust
        run: |
          rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
          echo "CARGO_TARGET_DIR=${RUNNER_TEMP//\\//}/target" >>"$GITHUB_ENV"

      - name: Install libraries on macOS
        if: runner.os == 'macOS'
        run: brew install cmake gstreamer pkgconf poppler

      - name: Install libraries on Windows
        if: runner.os == 'Windows'
        run: |
          choco install --yes --no-progress gstreamer gstreamer-devel nasm poppler
          gstreamer=$(powershell -Command "[Environment]::GetEnvironmentVariable('GSTREAMER_1_0_ROOT_MSVC_X86_64', 'Machine')")
          printf '%s\n' "$gstreamer/bin" "C:/Program Files/NASM" >>"$GITHUB_PATH"
          {
            echo "PKG_CONFIG=$gstreamer/bin/pkg-config.exe"
            echo "PKG_CONFIG_PATH=$gstreamer/lib/pkgconfig"
            echo "LIBCLANG_PATH=C:/Program Files/LLVM/bin"
          } >>"$GITHUB_ENV"

      - uses: actions/cache@v4
        with:
          path: ${{ env.CARGO_TARGET_DIR }}
          key: ${{ matrix.system }}-${{ hashFiles('Cargo.lock', 'browser/patches/*.patch') }}
          restore-keys: ${{ matrix.system }}-

      - name: Build, lint and test on Linux
        if: runner.os == 'Linux'
        run: make test

      - name: Build
        if: runner.os != 'Linux'
        run: scripts/cargo build --locked --workspace --all-targets

      - name: Put ANGLE beside the program
        if: runner.os == 'Windows'
        run: cp "$CARGO_TARGET_DIR"/debug/build/mozangle-*/out/lib{EGL,GLESv2}.dll "$CARGO_TARGET_DIR/debug"

      - name: Test
        if: runner.os != 'Linux'
        run: |
          npm ci --no-audit --no-fund
          scripts/cargo test --locked --workspace --no-fail-fast

      - name: Package
        run: scripts/dist dist

      - uses: actions/upload-artifact@v4
        with:
          name: hermes-browser-${{ runner.os }}
          path: dist
          if-no-files-found: error
