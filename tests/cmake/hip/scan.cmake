# warpsafe_scan in a parent project. tests/scan has the scanner's own tests.

# Building the scanner again would take a minute, so the outer build's stands in for it.
function(write_scanned_project body)
  set(scanner "${outer_build_dir}/bin/warpsafe-scan")
  if(NOT EXISTS "${scanner}")
    message("SKIPPED: this build has no warpsafe-scan")
    set(is_skipped TRUE PARENT_SCOPE)
  endif()
  write_file(
    kernel.hip
    [[
    #include <hip/hip_runtime.h>
    __global__ void count(MASK* out) { *out = __ballot(out[threadIdx.x]); }
    ]]
  )
  write_project("enable_language(HIP)\n${body}")
  set(scanner "${scanner}" PARENT_SCOPE)
endfunction()

# What a build of `target` would run, without running it.
function(list_commands target)
  if(generator MATCHES "Ninja")
    run("${CMAKE_COMMAND}" --build "${build_dir}" -- -t commands ${target})
  else()
    run("${CMAKE_COMMAND}" --build "${build_dir}" --target ${target} -- --dry-run --keep-going)
  endif()
  return(PROPAGATE output)
endfunction()

function(run_scan_of target)
  list_commands(${target}_scan)
  expect_output("tools/scan/" "warpsafe-scan\"? -p ")
  string(REGEX MATCH "warpsafe-scan\"?( -p [^\n]*)" line "${output}")
  run(sh -c "\"$0\" ${CMAKE_MATCH_1}" "${scanner}")
  return(PROPAGATE status output)
endfunction()

function(test_each_target_is_scanned_with_its_own_flags)
  write_scanned_project(
    [[
    add_library(narrow STATIC kernel.hip)
    set_property(TARGET narrow PROPERTY HIP_ARCHITECTURES gfx1100)
    target_compile_definitions(narrow PRIVATE MASK=unsigned)
    warpsafe_scan(narrow ARCHITECTURES gfx942 SUPPRESSIONS known)

    add_library(wide STATIC)
    warpsafe_add_sources(wide kernel.hip)
    target_compile_definitions(wide PRIVATE MASK=size_t)
    warpsafe_scan(wide)
    ]]
  )
  if(is_skipped)
    return()
  endif()
  write_file(known "race *")
  configure(gfx942)
  expect_success()
  run_scan_of(wide)
  expect_success("0 findings in 1 file")
  run_scan_of(narrow)
  expect_failure("kernel.hip:2: error: warpsafe gfx942: [^\n]*narrow-mask")
  write_file(known "narrow-mask kernel.hip")
  run_scan_of(narrow)
  expect_success("1 more silenced")

  list_commands(all)
  expect_no_output("tools/scan/")
endfunction()

function(test_refusals)
  write_library("" "warpsafe_scan(library BASELINE)")
  configure(gfx942)
  expect_failure("bad arguments to warpsafe_scan")

  # As on a machine without Clang's development files.
  write_library("")
  configure(gfx942 "-DWARPSAFE_CLANG_INCLUDE_DIR=${project_dir}")
  expect_success()
  write_library("" "warpsafe_scan(library)")
  configure(gfx942)
  expect_failure("cannot build warpsafe-scan")
endfunction()

# Checks what the README shows under `command`. An ellipsis there stands for any text.
function(expect_as_in_readme command)
  file(READ "${source_dir}/README.md" readme)
  if(NOT readme MATCHES "\\$ ${command}\n([^`]+)```" OR status EQUAL 0)
    message(FATAL_ERROR " expected the README to show a failure of ${command}, found:\n${output}")
  endif()
  string(REGEX REPLACE "[][;]" "?" shown "${CMAKE_MATCH_1}") # These would upset a list.
  string(REGEX REPLACE "[][;]" "?" found "${output}")
  string(REGEX REPLACE "…|\n" ";" pieces "${shown}")
  foreach(piece IN LISTS pieces)
    string(FIND "${found}" "${piece}" position)
    if(position EQUAL -1)
      message(FATAL_ERROR " the README shows '${piece}', which is not in:\n${output}")
    endif()
  endforeach()
endfunction()

function(test_the_readme_shows_real_output)
  set(tools "${outer_build_dir}/bin")
  if(NOT EXISTS "${tools}/warpsafe-scan" OR NOT EXISTS "${tools}/warpsafe-run")
    message("SKIPPED: this build lacks warpsafe-scan or warpsafe-run")
    return()
  endif()
  file(COPY "${source_dir}/examples/plain_hip/" DESTINATION "${project_dir}")
  configure(
    "" "-DCMAKE_HIP_ARCHITECTURES=gfx942;gfx1100" -DCMAKE_HIP_FLAGS=-gline-tables-only
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
  )
  expect_success()
  run("${tools}/warpsafe-scan" -p "${build_dir}")
  expect_as_in_readme("warpsafe-scan -p build")

  build(sums)
  expect_success()
  run("${tools}/warpsafe-run" --compare gfx942,gfx1100 "${build_dir}/sums")
  expect_as_in_readme("[^\n]*--compare gfx942,gfx1100 build/sums")

  file(READ "${source_dir}/README.md" readme)
  string(REGEX MATCH "```cmake\n([^`]+)" guard "${readme}")
  string(REPLACE "(warpsafe " "([[${source_dir}]] warpsafe " guard "${CMAKE_MATCH_1}")
  file(APPEND "${project_dir}/CMakeLists.txt" "${guard}")
  build(all)
  expect_as_in_readme("cmake --build build")
endfunction()
