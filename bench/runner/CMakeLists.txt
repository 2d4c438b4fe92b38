# cmake -S bench/runner -B build/bench-runner && cmake --build build/bench-runner
# python3 bench/runner/measure.py build/bench-runner
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(runner_bench LANGUAGES CXX)

set(WARPSAFE_ARCHITECTURES gfx942 gfx1100)
set(WARPSAFE_PROBE COMPILE)
add_subdirectory(../.. warpsafe)

add_executable(workloads)
warpsafe_add_sources(workloads workloads.hip)
target_link_libraries(workloads PRIVATE warpsafe::kernels)
add_dependencies(workloads warpsafe-run)
