# A C++-only project that uses warpsafe's kernels and has one of its own.
#   cmake -S examples/downstream -B build/downstream -DWARPSAFE_ARCHITECTURES=gfx942
cmake_minimum_required(VERSION 3.25)
project(downstream LANGUAGES CXX)

add_subdirectory(../.. warpsafe)

add_executable(downstream main.cpp)
warpsafe_add_sources(downstream row_sums.hip)
target_link_libraries(downstream PRIVATE warpsafe::kernels)
