# cmake -S bench/simulator -B build/bench-simulator && cmake --build build/bench-simulator
# build/bench-simulator/simulator_bench
cmake_minimum_required(VERSION 3.25)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
project(simulator_bench LANGUAGES CXX)

set(WARPSAFE_ARCHITECTURES sim32 sim64)
set(WARPSAFE_PROBE COMPILE)
set(WARPSAFE_BUILD_KERNELS OFF)
add_subdirectory(../.. warpsafe)

add_executable(simulator_bench)
warpsafe_add_sources(simulator_bench main.hip)
