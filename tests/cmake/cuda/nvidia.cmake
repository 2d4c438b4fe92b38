# What needs nvcc, but no GPU.

function(test_spellings_reach_the_compiler)
  if(device_compiler_version VERSION_LESS 12.9)
    message("SKIPPED: sm_100f and sm_120 need CUDA 12.9")
    return()
  endif()
  write_library("int unused;")
  configure("8.0+PTX 86-virtual;90-real, 9.0a;100f;120-virtual")
  expect_targets("sm_80 sm_86 sm_90 sm_90a sm_100f sm_120")
  expect_fact(documented 0 evidence lanes)
  expect_fact(900a 3 pass)
  run("${CMAKE_COMMAND}" --build "${build_dir}" --verbose)
  expect_success(code=sm_80 code=compute_80 code=compute_86 code=sm_90a code=sm_100f code=compute_120)
  expect_no_output("code=(sm_86|compute_90|sm_120)")
endfunction()

function(test_a_target_that_the_compiler_does_not_know)
  configure("sm_90;942")
  expect_failure("cannot compile for 'sm_942'" "correct or remove")
endfunction()

function(test_an_unprobed_target)
  write_library("int unused;")
  configure(sm_90 "-DCMAKE_CUDA_FLAGS=-gencode arch=compute_80,code=sm_86")
  expect_success()
  build(library)
  expect_failure("compiled for __CUDA_ARCH__ 800, which was never probed .probed: sm_90.")
endfunction()

function(test_the_run_probe_links)
  configure(sm_90 -DWARPSAFE_PROBE=RUN "-DWARPSAFE_PROBE_LAUNCHER=env;CUDA_VISIBLE_DEVICES=-1")
  expect_failure("sm_90 could not be measured" "the probe saw no device")
endfunction()

function(test_a_record_cannot_change_the_width)
  write_file(
    record.json
    [[{"format": 1, "targets": [{"name": "sm_90", "lanes": 64, "evidence": {"lanes": "measured"}}]}]]
  )
  configure(90a -DWARPSAFE_PROBE_RECORDS=record.json)
  expect_failure("contradicts the documented lanes of sm_90a")
endfunction()

function(test_kernels_move_16_bytes_at_a_time_and_stay_in_registers)
  configure(sm_90)
  foreach(source IN ITEMS bitmask/launch.hip gemv/portable/launch_bf16.hip)
    run(
      "${device_compiler}" -x cu -std=c++17 -arch=compute_90 -ptx -o "${project_dir}/kernel.ptx"
      "-I${source_dir}/include" "-I${source_dir}/kernels" "-I${source_dir}/kernels/include"
      "-I${build_dir}/warpsafe/include" "${source_dir}/kernels/${source}"
    )
    expect_success()
    file(STRINGS "${project_dir}/kernel.ptx" output REGEX "ld[.A-Za-z0-9:_]*\\.v4\\.|\\.local")
    expect_output("\\.v4\\.")
    expect_no_output("\\.local")
  endforeach()
endfunction()

function(test_a_parent_that_names_no_architecture)
  set(detect_compilers TRUE)
  write_file(
    CMakeLists.txt
    "cmake_minimum_required(VERSION 3.25)
    project(parent LANGUAGES CXX CUDA)
    add_subdirectory([[${source_dir}]] warpsafe)"
  )
  configure("")
  expect_success("CMake Warning" "this build is for [0-9]+, the compiler's default")
  configure("" -DCMAKE_CUDA_ARCHITECTURES=75)
  expect_targets(sm_75)
  expect_no_output("Warning")
endfunction()

function(test_cudaarchs)
  set(ENV{CUDAARCHS} "80;90a")
  configure("")
  expect_targets("sm_80 sm_90a")
  expect_output("from CUDAARCHS in the environment")
endfunction()
