# Runs one test, which configures and builds a small parent project as a user would.
# A step leaves `status` and `output` for expect_success and expect_failure, which check both.
cmake_minimum_required(VERSION 3.25)
include("${settings}")
cmake_path(GET scenario_file STEM scenario)

set(project_dir "${CMAKE_CURRENT_BINARY_DIR}/with spaces/${scenario}.${test}")
set(build_dir "${project_dir}/build")
set(widths_dir "${CMAKE_CURRENT_LIST_DIR}/widths")
file(REMOVE_RECURSE "${project_dir}")
file(MAKE_DIRECTORY "${project_dir}")

foreach(
  variable
  IN
  ITEMS
    WARPSAFE_ARCHITECTURES
    GPU_TARGETS
    AMDGPU_TARGETS
    PYTORCH_ROCM_ARCH
    TORCH_CUDA_ARCH_LIST
    CUDAARCHS
    WARPSAFE_SIM_DEVICES
    CMAKE_BUILD_TYPE
)
  unset(ENV{${variable}})
endforeach()

# A target of 32 lanes on each back end.
set(narrow_SIM sim32)
set(narrow_HIP gfx1100)
set(narrow_CUDA sm_90)
set(narrow ${narrow_${backend}})

# A C++-only parent, old enough to have the policies that once lost .hip files.
function(write_project body)
  file(
    WRITE "${project_dir}/CMakeLists.txt"
    "cmake_minimum_required(VERSION 3.18)\nproject(parent LANGUAGES CXX)\n"
    "add_subdirectory([[${source_dir}]] warpsafe)\n${body}\n"
  )
endfunction()

function(write_file name text)
  file(WRITE "${project_dir}/${name}" "${text}\n")
endfunction()

function(write_script name text)
  write_file("${name}" "#!/bin/sh\n${text}")
  file(CHMOD "${project_dir}/${name}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

# PARSE_ARGV keeps the semicolons inside an argument.
function(run)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "")
  execute_process(
    COMMAND ${arg_UNPARSED_ARGUMENTS}
    RESULT_VARIABLE status
    OUTPUT_VARIABLE output
    ERROR_VARIABLE output
  )
  return(PROPAGATE status output)
endfunction()

# Detecting a GPU compiler takes longer than most tests, so they start from the outer build's result.
# A scenario that is about enabling the language sets `detect_compilers`.
function(reuse_compiler_detection)
  if(backend STREQUAL "SIM" OR detect_compilers OR EXISTS "${build_dir}")
    return()
  endif()
  file(COPY "${outer_build_dir}/CMakeFiles/${CMAKE_VERSION}" DESTINATION "${build_dir}/CMakeFiles")
  file(WRITE "${build_dir}/CMakeCache.txt" "CMAKE_PLATFORM_INFO_INITIALIZED:INTERNAL=1\n")
endfunction()

# Later -D options override these.
function(configure targets)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "")
  if(NOT EXISTS "${project_dir}/CMakeLists.txt")
    write_project("")
  endif()
  reuse_compiler_detection()
  execute_process(
    COMMAND
      "${CMAKE_COMMAND}" -S "${project_dir}" -B "${build_dir}" -G "${generator}" -Werror=dev
      --no-warn-unused-cli "-DCMAKE_CXX_COMPILER=${cxx_compiler}"
      "-DCMAKE_${language}_COMPILER=${device_compiler}" "-DWARPSAFE_ARCHITECTURES=${targets}"
      -DWARPSAFE_PROBE=COMPILE -DWARPSAFE_BUILD_KERNELS=OFF ${arg_UNPARSED_ARGUMENTS}
    RESULT_VARIABLE status
    OUTPUT_VARIABLE output
    ERROR_VARIABLE output
  )
  return(PROPAGATE status output)
endfunction()

function(build target)
  run("${CMAKE_COMMAND}" --build "${build_dir}" --target ${target})
  return(PROPAGATE status output)
endfunction()

function(expect_output)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "")
  foreach(pattern IN LISTS arg_UNPARSED_ARGUMENTS)
    if(NOT output MATCHES "${pattern}")
      message(FATAL_ERROR " expected output that matches: ${pattern}\n found:\n${output}")
    endif()
  endforeach()
endfunction()

function(expect_no_output pattern)
  if(output MATCHES "${pattern}")
    message(FATAL_ERROR " expected no output that matches: ${pattern}\n found:\n${output}")
  endif()
endfunction()

# Patterns write a semicolon as a dot.
function(expect_success)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR " expected success, found status ${status}:\n${output}")
  endif()
  expect_output(${ARGN})
endfunction()

function(expect_failure pattern)
  if(status EQUAL 0)
    message(FATAL_ERROR " expected a failure, found success:\n${output}")
  endif()
  expect_output("${pattern}" ${ARGN})
endfunction()

function(expect_equal found expected)
  if(NOT found STREQUAL expected)
    message(FATAL_ERROR " expected '${expected}', found '${found}'")
  endif()
endfunction()

# Checks the member of warpsafe-targets.json at the path in ARGN, below "targets".
function(expect_fact expected)
  file(READ "${build_dir}/warpsafe-targets.json" record)
  string(JSON found GET "${record}" targets ${ARGN})
  expect_equal("${found}" "${expected}")
endfunction()

# Checks the names of the targets, which are given with spaces between them.
function(expect_targets expected)
  expect_success()
  file(READ "${build_dir}/warpsafe-targets.json" record)
  string(REGEX MATCHALL "\"name\" : \"[^\"]+" names "${record}")
  list(TRANSFORM names REPLACE ".*\"" "")
  list(JOIN names " " names)
  expect_equal("${names}" "${expected}")
endfunction()

# A static library of one device source.
function(write_library source)
  write_file(kernel.hip "${source}")
  write_project("add_library(library STATIC)\nwarpsafe_add_sources(library kernel.hip)\n${ARGN}")
endfunction()

# A parent that finds the outer build's kernel library, which saves compiling it again.
function(write_user_of_the_kernels version body)
  run("${CMAKE_COMMAND}" --install "${outer_build_dir}" --prefix "${project_dir}/prefix")
  expect_success()
  write_file(
    CMakeLists.txt
    "cmake_minimum_required(VERSION 3.25)
    project(parent LANGUAGES CXX)
    find_package(warpsafe ${version} REQUIRED COMPONENTS kernels PATHS [[${project_dir}/prefix]])
    ${body}"
  )
endfunction()

function(edit_header pattern replacement)
  set(header "${build_dir}/warpsafe/include/warp/config.h")
  file(READ "${header}" text)
  string(REGEX REPLACE "${pattern}" "${replacement}" text "${text}")
  file(WRITE "${header}" "${text}")
endfunction()

include("${scenario_file}")
cmake_language(CALL test_${test})
file(REMOVE_RECURSE "${project_dir}")
