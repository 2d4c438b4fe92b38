# Copy to .github/workflows/wave-widths.yml in any HIP project, and change the last three steps to its
# own build and tests. The project does not use warpsafe's CMake, and the machine needs no GPU.
name: Wave widths

on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  compare:
    runs-on: ubuntu-24.04
    container: rocm/dev-ubuntu-24.04:7.2
    timeout-minutes: 60
    steps:
      - run: apt-get update && apt-get install -y cmake g++ git libboost-dev
      - uses: actions/checkout@v4
        with:
          submodules: true # warpsafe is at third_party/warpsafe.
      - name: Build warpsafe-run
        run: |
          cmake -S third_party/warpsafe -B runner -DWARPSAFE_ARCHITECTURES=gfx942 -DWARPSAFE_BUILD_TESTS=OFF
          cmake --build runner --target warpsafe-run --parallel "$(nproc)"
      - name: Build the tests for both widths
        run: hipcc -O2 -gline-tables-only --offload-arch=gfx942 --offload-arch=gfx1100 tests.hip -o tests
      - name: Compare the widths
        run: runner/bin/warpsafe-run --compare gfx942,gfx1100 --sarif widths.sarif ./tests
      - uses: github/codeql-action/upload-sarif@v3
        if: ${{ !cancelled() && hashFiles('widths.sarif') != '' }}
        with:
          sarif_file: widths.sarif
