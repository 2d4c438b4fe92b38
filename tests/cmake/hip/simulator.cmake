# The simulator against real machine code, on generated kernels.

function(test_generated_kernels_see_the_same_lanes_as_under_the_runner)
  set(runner "${outer_build_dir}/bin/warpsafe-run")
  if(NOT EXISTS "${runner}")
    message("SKIPPED: needs warpsafe-run")
    return()
  endif()
  set(seeds 2 3) # The simulator optimises the first program, and not the second.
  if(DEFINED ENV{WARPSAFE_TEST_SEEDS})
    separate_arguments(seeds UNIX_COMMAND "$ENV{WARPSAFE_TEST_SEEDS}")
  endif()
  set(programs "")
  foreach(seed IN LISTS seeds)
    set(source "${project_dir}/seed${seed}.hip")
    run(python3 "${source_dir}/tests/sim/generate_kernels.py" ${seed} 40 "${source}")
    expect_success()
    run(
      "${device_compiler}" -O2 -w --offload-arch=gfx942 --offload-arch=gfx1100 "${source}" -o
      "${project_dir}/seed${seed}"
    )
    expect_success()
    string(
      APPEND programs
      "add_executable(seed${seed})\nwarpsafe_add_sources(seed${seed} seed${seed}.hip)\n"
    )
  endforeach()
  write_project("${programs}")
  configure("sim32;sim64")
  build(all)
  expect_success()

  set(cards gfx1100 gfx942)
  set(simulators sim32 sim64)
  foreach(seed IN LISTS seeds)
    foreach(card simulator IN ZIP_LISTS cards simulators)
      run("${runner}" --arch ${card} "${project_dir}/seed${seed}")
      expect_success("kernel_39 ")
      string(REGEX MATCHALL "kernel_[0-9]+ [0-9a-f]+" expected "${output}")
      run("${CMAKE_COMMAND}" -E env WARPSAFE_SIM_DEVICES=${simulator} "${build_dir}/seed${seed}")
      expect_output("kernel_39 ")
      expect_no_output("error: [^\n]*\\[(inactive|sync|missed|split|stack)")
      string(REGEX MATCHALL "kernel_[0-9]+ [0-9a-f]+" found "${output}")
      # Refusing all would pass the comparison. Even numbers have none of the doubtful shapes.
      string(REGEX MATCHALL "kernel_[0-9]*[02468] refused" needless "${output}")
      list(LENGTH needless count)
      if(count GREATER 5)
        message(FATAL_ERROR "seed ${seed}, ${simulator} refuses ${count} of 20: ${needless}")
      endif()
      list(REMOVE_ITEM found ${expected})
      expect_equal("seed ${seed}, ${card} differs in: ${found}" "seed ${seed}, ${card} differs in: ")
    endforeach()
  endforeach()
endfunction()
