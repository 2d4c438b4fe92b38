# Parents that bring warpsafe in with add_subdirectory.

function(test_the_downstream_example)
  run(
    "${CMAKE_COMMAND}" -S "${source_dir}/examples/downstream" -B "${build_dir}" -G "${generator}"
    -Werror=dev "-DCMAKE_CXX_COMPILER=${cxx_compiler}" "-DCMAKE_${language}_COMPILER=${device_compiler}"
    "-DWARPSAFE_ARCHITECTURES=${architectures}" -DWARPSAFE_PROBE=COMPILE
  )
  expect_success()
  build(all)
  expect_success()
  run(${launcher} "${build_dir}/downstream")
  if(NOT backend STREQUAL "SIM" AND output MATCHES "NoDevice|InsufficientDriver|is not covered")
    message("SKIPPED: built and linked, but not run: ${output}")
    return()
  endif()
  expect_success("^4950 -inf 24950\n$")
endfunction()

function(test_nothing_is_imposed_on_the_parent)
  set(detect_compilers TRUE)
  write_project(
    [[
    add_subdirectory("${warpsafe_SOURCE_DIR}" warpsafe-again)
    get_directory_property(options COMPILE_OPTIONS)
    message(STATUS "parent has '${CMAKE_BUILD_TYPE}${CMAKE_CXX_STANDARD}${options}'")
    message(STATUS "cache has '$CACHE{CMAKE_HIP_ARCHITECTURES}$CACHE{CMAKE_CUDA_ARCHITECTURES}'")
    if(TARGET warpsafe_tests OR TARGET warpsafe_demo OR TARGET warpsafe::kernels)
      message(FATAL_ERROR "unwanted target")
    endif()
    ]]
  )
  configure(${narrow})
  expect_success("parent has ''" "cache has ''")
endfunction()

function(test_device_sources_get_the_targets_settings)
  set(generator "Unix Makefiles") # CMake's default, and stricter than Ninja about languages.
  write_file(private/setting.h "#define FROM_INCLUDE 1")
  write_file(
    kernel.cu
    "#include <warp/launch.h>
    #include <setting.h>
    static_assert(FROM_INCLUDE + FROM_TARGET + FROM_DEPENDENCY + FROM_SOURCE == 4);
    struct body {
      static constexpr int block_threads(int lanes) { return lanes; }
      template <int L> __device__ void operator()(warp::wave<L>) const {}
    };
    bool go() { return warp::launch(body{}, warp::blocks(0), nullptr).ok(); }"
  )
  write_file(template.hip "int generated() { return 7; }")
  write_file(archived.hip "int archived() { return 7; }")
  write_file(
    main.cpp
    "bool go(); int generated(), archived(); int main() { return go() ? generated() - archived() : 1; }"
  )
  write_project(
    [[
    function(add_gpu_library name)
      add_library(${name} SHARED)
      set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated.hip")
      add_custom_command(
        OUTPUT "${generated}" VERBATIM
        COMMAND "${CMAKE_COMMAND}" -E copy "${CMAKE_CURRENT_SOURCE_DIR}/template.hip" "${generated}"
      )
      warpsafe_add_sources(${name} kernel.cu "${generated}")
    endfunction()
    add_gpu_library(library)
    add_library(dependency INTERFACE)
    target_compile_definitions(dependency INTERFACE FROM_DEPENDENCY=1)
    target_link_libraries(library dependency)
    target_include_directories(library PRIVATE private)
    target_compile_definitions(library PRIVATE FROM_TARGET=1)
    set_source_files_properties(kernel.cu PROPERTIES COMPILE_DEFINITIONS FROM_SOURCE=1)
    add_executable(program main.cpp)
    add_library(archive STATIC)
    warpsafe_add_sources(archive archived.hip)
    target_link_libraries(program PRIVATE library archive)
    ]]
  )
  configure(${narrow})
  expect_success()
  build(all)
  expect_success()
  run(${launcher} "${build_dir}/program")
  expect_success()

  configure(${narrow})
  expect_no_output("compile probe")
  build(all)
  expect_success()
  expect_no_output("Building|Linking")
endfunction()

# Linking each header twice exposes a missing `inline`.
function(test_each_header_stands_alone)
  file(GLOB headers "${source_dir}/include/warp/*.h" "${source_dir}/kernels/include/warp/*.h")
  set(host_sources "")
  set(device_sources main.hip)
  set(every_include "")
  foreach(path IN LISTS headers)
    cmake_path(GET path STEM stem)
    set(header warp/${stem}.h)
    string(APPEND every_include "#include <${header}>\n")
    file(READ "${path}" text)
    if(text MATCHES "#include <warp/(wave|group|detail/(collectives|entry|intrinsics))\\.h>")
      write_file(${stem}.hip "#include <${header}>")
      string(APPEND device_sources " ${stem}.hip")
    else()
      write_file(${stem}.cpp "#include <${header}>")
      string(APPEND host_sources " ${stem}.cpp")
    endif()
  endforeach()
  write_file(main.hip "${every_include}int main() {}")
  write_project(
    "add_executable(program ${host_sources})
    warpsafe_add_sources(program ${device_sources})"
  )
  configure(${narrow})
  build(program)
  expect_success()
endfunction()

function(test_device_sources_inherit_the_standard_and_system_folders)
  foreach(name IN ITEMS listed imported hidden shown)
    write_file(${name}/${name}.h "static inline int ${name}(int unused) { return 0; }")
  endforeach()
  write_library(
    "#include <imported.h>\n#include <listed.h>\n#include <hidden.h>\n#include <shown.h>\nstatic_assert(__cplusplus > 201703);"
    [[
    add_library(inner INTERFACE)
    target_compile_features(inner INTERFACE cxx_std_20)
    target_include_directories(inner SYSTEM INTERFACE listed)
    add_library(found::package INTERFACE IMPORTED)
    target_include_directories(found::package INTERFACE imported)
    add_library(outer INTERFACE)
    target_link_libraries(outer INTERFACE inner found::package)
    target_link_libraries(library PRIVATE outer)
    target_include_directories(library SYSTEM PRIVATE hidden PUBLIC shown)
    ]]
  )
  configure(${narrow} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
  expect_success()
  file(STRINGS "${build_dir}/compile_commands.json" output REGEX "command.*kernel.hip")
  expect_output("-isystem[ =\\\"]+/[^\"]*/listed" "-isystem[ =\\\"]+/[^\"]*/imported")
  expect_output("-isystem[ =\\\"]+/[^\"]*/shown")
  if(NOT backend STREQUAL "CUDA" OR CMAKE_VERSION VERSION_GREATER_EQUAL 3.25.2) # Its first with C++20.
    build(library)
    expect_success()
  endif()
endfunction()

# Each of these once failed the build: brackets in the path, a unity build, and strict warnings.
function(test_an_unusual_parent)
  set(copy "${project_dir}/third [party]")
  foreach(
    part
    IN
    ITEMS CMakeLists.txt cmake include probes sim
  )
    file(COPY "${source_dir}/${part}" DESTINATION "${copy}")
  endforeach()
  foreach(name IN ITEMS first second)
    write_file(
      ${name}.hip
      "#include <warp/block.h>\n#include <warp/launch.h>\n[[maybe_unused]] static int same;"
    )
  endforeach()
  write_file(main.cpp "#include <warp/buffer.h>\n#include <warp/device.h>\nint main() {}")
  write_file(
    CMakeLists.txt
    "cmake_minimum_required(VERSION 3.25)
    project(parent LANGUAGES CXX)
    add_compile_options(\"$<$<COMPILE_LANGUAGE:CXX,HIP>:-Wconversion;-Wsign-conversion;-Werror>\")
    add_subdirectory(\"third [party]\" warpsafe)
    add_executable(program main.cpp)
    warpsafe_add_sources(program first.hip second.hip)"
  )
  configure(${narrow} -DCMAKE_UNITY_BUILD=ON)
  expect_success()
  build(program)
  expect_success()
endfunction()
