name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: tests, command: .ci/run }
          - { name: other builds, command: make test-builds }
    name: Linux, ${{ matrix.name }}
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v5
      - run: ${{ matrix.command }}

  macos:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: Intel, runner: macos-15-intel, has_device: true }
          # GitHub's Arm runners have no OpenCL device.
          - { name: Arm, runner: macos-15, has_device: false }
    name: macOS, ${{ matrix.name }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make build-all
      - run: ctest --test-dir build/release --output-on-failure --no-tests=error -R dialect
      - if: matrix.has_device
        run: .venv/bin/python -m clarray check && make test

  # The runner has no OpenCL driver, so this builds, and runs what needs no device.
  windows:
    name: Windows
    runs-on: windows-2022
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      TRIPLET: x64-windows-static-md-release
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: vcpkg install --triplet "$TRIPLET" opencl clblast fmt nlohmann-json vkfft eigen3
      - run: >-
          python -m pip install --verbose . hypothesis pytest
          -C "cmake.define.CMAKE_TOOLCHAIN_FILE=$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          -C "cmake.define.VCPKG_TARGET_TRIPLET=$TRIPLET"
      - run: python -m pytest tests/python/test_cli_run_windows.py
