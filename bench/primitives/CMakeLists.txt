# Times the primitives beside CUB's or rocPRIM's. See docs/performance.md.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(bench_primitives LANGUAGES CXX)

set(WARPSAFE_BUILD_KERNELS OFF)
add_subdirectory(../.. warpsafe)

add_executable(bench_primitives)
warpsafe_add_sources(bench_primitives main.cu)
