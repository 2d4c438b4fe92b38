# Which of a parent's tests run under warpsafe-run. tests/run has the runner's own.

function(configure_with_test targets)
  write_file(main.cpp "int main() {}")
  write_project(
    [[
    enable_testing()
    add_executable(program main.cpp)
    warpsafe_add_test(NAME mine COMMAND program "a b" COMPARE)
    set_tests_properties(mine PROPERTIES LABELS own WILL_FAIL ON)
    ]]
  )
  configure("${targets}" ${ARGN})
  expect_success()
  if(EXISTS /dev/kfd OR EXISTS /dev/dxg OR output MATCHES "warpsafe-run needs")
    message("SKIPPED: this machine has a driver, or cannot build the runner")
    set(is_skipped TRUE)
  endif()
  set(configured "${output}")
  file(READ "${build_dir}/CTestTestfile.cmake" output)
  return(PROPAGATE configured output is_skipped)
endfunction()

# Whether a build would make the runner, without making anything.
function(expect_runner_built expected)
  if(generator MATCHES "Ninja")
    run("${CMAKE_COMMAND}" --build "${build_dir}" -- -t commands all)
  else()
    run("${CMAKE_COMMAND}" --build "${build_dir}" -- --dry-run --keep-going)
  endif()
  string(FIND "${output}" "tools/run/isa/" at)
  string(COMPARE NOTEQUAL "${at}" -1 is_built)
  expect_equal("${is_built}" "${expected}")
endfunction()

function(test_each_target_gets_a_labelled_test)
  configure_with_test("gfx942;gfx1100;gfx908")
  if(is_skipped)
    return()
  endif()
  set(rest "[^\n]*\"a b\"\\)\n[^\n]*LABELS \"own.emulated\" WILL_FAIL \"ON\"")
  expect_output("mine[]=]* \"[^\"]*warpsafe-run\" \"--arch\" \"gfx942\" \"--prefer-card\"${rest}")
  expect_output("mine.gfx1100.emulated[]=]* \"[^\"]*warpsafe-run\" \"--arch\" \"gfx1100\"${rest}")
  expect_output("mine.compare.emulated[^\n]*\"--compare\" \"gfx942,gfx1100\"[^\n]*\n[^\n]*LABELS \"emulated")
  expect_no_output(gfx908)
  set(output "${configured}")
  expect_output("gfx908 is not emulated")
  expect_fact(compiled 0 evidence lanes)
  expect_runner_built(1)
endfunction()

function(test_the_option_and_a_launcher_turn_it_off)
  foreach(
    option
    IN
    ITEMS -DWARPSAFE_EMULATE=OFF "-DWARPSAFE_EMULATE=ON;-DWARPSAFE_PROBE_LAUNCHER=env"
  )
    configure_with_test(gfx942 ${option})
    expect_output("mine")
    expect_no_output("warpsafe-run|\"own.emulated")
    set(output "${configured}")
    expect_output("mine is not compared")
    expect_runner_built(0)
  endforeach()
endfunction()

function(test_a_parent_without_tests_does_not_build_the_runner)
  write_library("")
  configure(gfx942)
  expect_success()
  expect_runner_built(0)
endfunction()
