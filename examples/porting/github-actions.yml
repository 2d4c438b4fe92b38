# Copy to .github/workflows/wave-widths.yml in a project that has warpsafe as a git submodule and
# registers its tests with warpsafe_add_test. The runner needs no GPU, ROCm or CUDA.
name: Wave widths

on: [push, pull_request]

permissions:
  contents: read

jobs:
  simulate:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        flags: ["", -fsanitize=address]
    env:
      CXXFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: sudo apt-get update && sudo apt-get install -y libboost-context-dev
      - run: cmake -B build "-DWARPSAFE_ARCHITECTURES=sim32;sim64" -DWARPSAFE_BUILD_KERNELS=OFF
      - run: cmake --build build --parallel "$(nproc)"
      - run: ctest --test-dir build --output-on-failure --no-tests=error --timeout 300
