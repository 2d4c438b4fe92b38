cmake_minimum_required(VERSION 3.25)
project(bench_instructions LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_subdirectory(../.. warpsafe)

add_executable(one_product one_product.cpp)
target_link_libraries(one_product PRIVATE warpsafe::kernels ${CMAKE_DL_LIBS})

# bitsandbytes' library will not load without these, though its 4-bit kernels call neither.
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
set(libraries hipblas hipblaslt)
set(versions 3 1)
foreach(library version IN ZIP_LISTS libraries versions)
  add_library(${library} SHARED "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
  set_target_properties(${library} PROPERTIES SOVERSION ${version} LIBRARY_OUTPUT_DIRECTORY empty)
endforeach()
