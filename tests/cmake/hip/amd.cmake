# What needs a real ROCm compiler, but no GPU.

function(test_spellings_reach_the_compiler)
  write_library("int unused;")
  configure(" GFX90A:xnack+, gfx90a:xnack- gfx942:xnack-:sramecc+;;gfx11-generic;gfx9-4-generic")
  expect_targets("gfx90a:xnack+ gfx90a:xnack- gfx942:sramecc+:xnack- gfx11-generic gfx9-4-generic")
  expect_fact(32 3 lanes)
  expect_fact(64 4 lanes)
  expect_fact(compiled 4 evidence lanes)
  expect_fact(documented 4 evidence max_threads_per_block)
  build(library)
  expect_success()
  expect_no_output("warning")
endfunction()

function(test_targets_that_the_compiler_does_not_know)
  foreach(name IN ITEMS gfx000 gfx9420 gfx1100:cumode+)
    string(REPLACE "+" "." pattern ${name})
    configure("gfx942;${name}")
    expect_failure("cannot compile for '${pattern}'" "correct or remove")
  endforeach()
endfunction()

function(test_flags_that_change_the_output_do_not_confuse_the_probe)
  configure(gfx950 "-DCMAKE_HIP_FLAGS=-Werror -fgpu-rdc --offload-arch=gfx1100 -mno-wavefrontsize64")
  expect_success("gfx950 +64 +1024 +163840 B")
endfunction()

function(test_the_run_probe_links_for_both_widths)
  configure("gfx942;gfx1100" -DWARPSAFE_PROBE=AUTO "-DWARPSAFE_PROBE_LAUNCHER=env;ROCR_VISIBLE_DEVICES=")
  expect_success("building the run probe" "gfx942, gfx1100 not measured: the probe saw no device")
endfunction()

function(test_a_wrong_width_in_the_header)
  write_library("int unused;")
  configure(gfx942)
  edit_header("(\"gfx942\"), 64," "\\1, 32,")
  build(library)
  expect_failure("has 32 lanes for gfx942, but __GFX9__ means 64" "configure again")
  configure(gfx942)
  build(library)
  expect_success()
endfunction()

function(test_an_unprobed_target)
  write_library("int unused;" "target_compile_options(library PRIVATE --offload-arch=gfx90a)")
  configure(gfx942)
  build(library)
  expect_failure("compiled for gfx90a, which was never probed .probed: gfx942.. add it to WARPSAFE_")
endfunction()

function(test_wavefrontsize64)
  write_library(
    "int unused;" "set_source_files_properties(kernel.hip PROPERTIES COMPILE_OPTIONS -mwavefrontsize64)"
  )
  configure(gfx1100)
  expect_success()
  build(library)
  expect_failure("has 32 lanes for gfx1100, but this file is being compiled for 64. remove -mwavefrontsize64")
  if(device_compiler_version VERSION_LESS 22)
    expect_output("but __AMDGCN_WAVEFRONT_SIZE is 64")
  endif()
  configure(gfx1100 -DCMAKE_HIP_FLAGS=-mwavefrontsize64)
  expect_failure("-mwavefrontsize64 is not supported")
endfunction()

function(test_a_block_that_fits_only_at_32_lanes)
  write_library(
    "#include <warp/launch.h>
    struct body {
      static constexpr int block_threads(int lanes) { return 32 * lanes; }
      template <int L> __device__ void operator()(warp::wave<L>) const {}
    };
    warp::status go() { return warp::launch(body{}, warp::blocks(1), nullptr); }"
  )
  configure("gfx1100;gfx942")
  build(library)
  expect_failure("block_threads.64. is over the limit of 1024 threads a block on gfx942" 2048)
endfunction()

function(check_width header targets)
  write_file(main.cpp "int main() {}")
  write_project(
    "add_executable(program main.cpp)
    warpsafe_check_width(program HEADER [[${widths_dir}/${header}]] EXPRESSION MY_WIDTH ${ARGN})"
  )
  configure("${targets}")
  expect_success()
  build(program)
  return(PROPAGATE status output)
endfunction()

function(test_width_from_a_family_macro)
  check_width(family_macro.h gfx942)
  expect_failure("MY_WIDTH is 32 in the host pass, but gfx942 has 64 lanes")
  check_width(family_macro.h "gfx942;gfx1100" DEVICE_ONLY)
  expect_success()
endfunction()

function(test_width_from_the_removed_macro)
  check_width(removed_macro.h gfx942)
  expect_success()
  check_width(removed_macro.h "gfx942;gfx1100" DEVICE_ONLY)
  if(device_compiler_version VERSION_LESS 22)
    expect_success() # The macro is still there, and right in device passes.
    check_width(removed_macro.h "gfx942;gfx1100")
  endif()
  expect_failure("MY_WIDTH is 64 in the (device|host) pass, but gfx1100 has 32 lanes")
endfunction()

function(test_width_from_a_chip_list)
  check_width(chip_list.h "gfx908;gfx942" DEVICE_ONLY)
  expect_failure("MY_WIDTH is 32 in the device pass, but gfx908 has 64 lanes")
endfunction()

function(test_width_from_the_vendor)
  configure(gfx1250)
  if(output MATCHES "cannot compile for 'gfx1250'")
    message("SKIPPED: this ROCm does not build for gfx1250")
    return()
  endif()
  check_width(vendor_means_64.h "gfx942;gfx1250" DEVICE_ONLY)
  expect_failure("MY_WIDTH is 64 in the device pass, but gfx1250 has 32 lanes")
endfunction()

function(write_hip_parent body)
  write_file(own.hip "")
  write_file(
    CMakeLists.txt
    "cmake_minimum_required(VERSION 3.25)
    project(parent LANGUAGES CXX HIP)
    add_subdirectory([[${source_dir}]] warpsafe)
    ${body}"
  )
endfunction()

function(test_a_parent_that_names_no_architecture)
  set(detect_compilers TRUE)
  write_hip_parent("")
  configure("")
  if(output MATCHES "detected, not typed")
    message("SKIPPED: this machine has a card")
    return()
  endif()
  expect_success("CMake Warning" "this build is for gfx[0-9a-f]+, the compiler's default")
endfunction()

function(test_a_check_covers_every_architecture_of_its_target)
  set(ENV{PYTORCH_ROCM_ARCH} gfx1100)
  set(check "warpsafe_check_width(own HEADER [[${widths_dir}/family_macro.h]] EXPRESSION MY_WIDTH)")
  set(refusal "warpsafe_check_width.own. would not see gfx942\n")
  write_hip_parent("add_library(own STATIC own.hip)\n${check}")
  configure("" "-DCMAKE_HIP_ARCHITECTURES=gfx942;gfx1100")
  expect_failure("${refusal}" "set WARPSAFE_ARCHITECTURES to .gfx1100.gfx942.")
  write_hip_parent("add_library(own INTERFACE)\n${check}")
  configure("")
  expect_failure("${refusal}")

  write_hip_parent("add_library(own STATIC own.hip)\n${check}")
  configure("" -DCMAKE_HIP_ARCHITECTURES=gfx1100)
  expect_success()
  foreach(
    late
    IN
    ITEMS
      "set_property(TARGET own PROPERTY HIP_ARCHITECTURES gfx942:xnack-)"
      "set_property(SOURCE own.hip PROPERTY COMPILE_OPTIONS --offload-arch=gfx1100,gfx942)"
      "set(CMAKE_BUILD_TYPE Release)\nset(CMAKE_HIP_FLAGS_RELEASE --offload-arch=gfx942)"
      "add_library(hip::device INTERFACE IMPORTED)
      target_compile_options(hip::device INTERFACE $<$<COMPILE_LANGUAGE:CXX>:--offload-arch=gfx942>)
      target_link_libraries(own hip::device)"
  )
    write_hip_parent("add_library(own STATIC own.hip)\n${check}\n${late}")
    configure("")
    expect_failure("${refusal}")
  endforeach()

  set(wider "PROPERTY HIP_ARCHITECTURES gfx942")
  write_hip_parent(
    "add_library(sources INTERFACE)\ntarget_sources(sources INTERFACE own.hip)
    add_library(own STATIC)\ntarget_link_libraries(own sources)\n${check}
    set_property(TARGET own ${wider})"
  )
  configure("")
  expect_failure("${refusal}")
  write_hip_parent(
    "add_library(own INTERFACE)\nadd_library(my::own ALIAS own)\n${check}\nadd_subdirectory(below)"
  )
  set(user "add_library(user STATIC ../own.hip)\ntarget_link_libraries(user my::own)")
  foreach(
    late
    IN
    ITEMS "set_property(TARGET user ${wider})" "set(CMAKE_HIP_FLAGS --offload-arch=gfx942)"
  )
    write_file(below/CMakeLists.txt "${user}\n${late}")
    configure("")
    expect_failure("${refusal}")
  endforeach()
  write_file(below/CMakeLists.txt "${user}")
  configure("")
  expect_success()
endfunction()

# The compiler starts a second configure of the same folder between its work and the probe's reading.
function(test_two_configures_at_once)
  configure(gfx90a)
  set(other "${project_dir}/other")
  file(
    COPY "${build_dir}/"
    DESTINATION "${other}"
    PATTERN warpsafe
    EXCLUDE
    PATTERN CMakeCache.txt
    EXCLUDE
  )
  write_file("other/CMakeCache.txt" "CMAKE_PLATFORM_INFO_INITIALIZED:INTERNAL=1")
  file(CREATE_LINK "${build_dir}/warpsafe" "${other}/warpsafe" SYMBOLIC)
  write_script(
    compiler
    "'${device_compiler}' \"$@\" || exit
    case \"$*\" in *gfx1100*compile_probe*)
      '${CMAKE_COMMAND}' -S '${project_dir}' -B '${other}' -G '${generator}' -DWARPSAFE_ARCHITECTURES=gfx942 \\
        -DWARPSAFE_PROBE=COMPILE -DWARPSAFE_BUILD_KERNELS=OFF >'${other}.log' 2>&1;;
    esac"
  )
  set(description "${build_dir}/CMakeFiles/${CMAKE_VERSION}/CMakeHIPCompiler.cmake")
  file(APPEND "${description}" "\nset(CMAKE_HIP_COMPILER [[${project_dir}/compiler]])\n")
  set(device_compiler "${project_dir}/compiler")
  file(WRITE "${build_dir}/CMakeCache.txt" "CMAKE_PLATFORM_INFO_INITIALIZED:INTERNAL=1\n")
  configure(gfx1100)
  expect_success()
  expect_fact(32 0 lanes)
  set(build_dir "${other}")
  expect_fact(64 0 lanes)
endfunction()

# A stand-in runtime lists an integrated GPU first, and stops the probe once it picks a device.
function(test_the_probe_hides_an_uncovered_gpu_that_comes_first)
  write_file(
    runtime.cpp
    [[
    #include <hip/hip_runtime_api.h>
    #include <cstdio>
    #include <cstdlib>
    #include <cstring>
    static const char* const visible = std::getenv("HIP_VISIBLE_DEVICES");
    hipError_t hipGetDeviceCount(int* count) { return *count = visible ? 1 : 2, hipSuccess; }
    hipError_t hipGetDeviceProperties(hipDeviceProp_t* found, int ordinal) {
      return std::strcpy(found->gcnArchName, visible || ordinal ? "gfx1100" : "gfx1036"), hipSuccess;
    }
    hipError_t hipSetDevice(int ordinal) { std::exit(std::printf("device %d of '%s'\n", ordinal, visible)); }
    ]]
  )
  write_project(
    [[
    add_library(runtime MODULE runtime.cpp)
    target_link_libraries(runtime warpsafe::warp)
    ]]
  )
  configure(gfx1100)
  build(runtime)
  expect_success()
  unset(ENV{HIP_VISIBLE_DEVICES})
  write_script(launcher "LD_LIBRARY_PATH='${build_dir}' LD_PRELOAD=libruntime.so exec \"$@\"")
  configure(gfx1100 -DWARPSAFE_PROBE=AUTO "-DWARPSAFE_PROBE_LAUNCHER=${project_dir}/launcher")
  expect_failure("device 0 of '1'")
endfunction()
