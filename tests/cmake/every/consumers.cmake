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
  file(GLOB headers RELATIVE "${source_dir}/include" "${source_dir}/include/warp/*.h")
  set(host_sources "")
  set(device_sources main.hip)
  set(every_include "")
  foreach(header IN LISTS headers)
    cmake_path(GET header STEM stem)
    string(APPEND every_include "#include <${header}>\n")
    file(READ "${source_dir}/include/${header}" text)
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
