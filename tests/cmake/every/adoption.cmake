# The ways in which a project gets warpsafe, spread over the three generators. None builds the kernel
# library: those that link it install the outer build's.
set(example "${source_dir}/examples/downstream")

# Returns from the test unless the outer build has something to install.
macro(require_installation)
  if(NOT outer_installs)
    message("SKIPPED: needs WARPSAFE_INSTALL")
    return()
  endif()
endmacro()

macro(require_program name)
  find_program(found_${name} ${name} NO_CACHE)
  if(NOT found_${name})
    message("SKIPPED: needs ${name}")
    return()
  endif()
endmacro()

function(write_consumer languages body)
  write_file(
    CMakeLists.txt
    "cmake_minimum_required(VERSION 3.18)\nproject(parent LANGUAGES ${languages})\n${body}"
  )
endfunction()

# A program with one kernel of its own, and no need of the kernel library.
function(write_row_sums)
  file(COPY "${example}/row_sums.h" "${example}/row_sums.hip" DESTINATION "${project_dir}")
  write_file(
    main.cpp
    [[
    #include <warp/buffer.h>
    #include <cstdio>
    #include <numeric>
    #include "row_sums.h"
    warp::status run(std::vector<float>& values) {
      warp::buffer<float> input, sum;
      WARPSAFE_TRY(input.upload(values));
      WARPSAFE_TRY(sum.allocate(1));
      WARPSAFE_TRY(row_sums(input.data(), 1, 100, sum.data(), nullptr));
      return sum.download(values);
    }
    int main() {
      std::vector<float> values(100);
      std::iota(values.begin(), values.end(), 0.0F);
      const warp::status status = run(values);
      std::printf("%g%s\n", values[0], status.ok() ? "" : status.message());
    }
    ]]
  )
endfunction()

# On a GPU back end, starting is all that can be asked where no device answers.
function(build_and_run program answer)
  run("${CMAKE_COMMAND}" --build "${build_dir}" ${ARGN})
  expect_success()
  run(${launcher} "${build_dir}/${program}")
  if(backend STREQUAL "SIM" OR NOT output MATCHES "NoDevice|InsufficientDriver|is not covered")
    expect_success("^${answer}\n$")
  endif()
endfunction()

function(install_and_move)
  run(
    "${CMAKE_COMMAND}" --install "${outer_build_dir}" --config "${configuration}"
    --prefix "${project_dir}/first"
  )
  expect_success()
  file(RENAME "${project_dir}/first" "${project_dir}/moved prefix")
  set(ENV{CMAKE_PREFIX_PATH} "${project_dir}/moved prefix")
endfunction()

function(test_installed_kernels_with_makefiles)
  require_installation()
  require_program(make)
  if(NOT outer_has_kernels)
    message("SKIPPED: needs WARPSAFE_BUILD_KERNELS")
    return()
  endif()
  install_and_move()
  file(GLOB_RECURSE files "${project_dir}/moved prefix/*.cmake")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    foreach(path IN ITEMS "${source_dir}/" "${outer_build_dir}/")
      string(FIND "${text}" "${path}" at)
      expect_equal("${file} has ${path} at ${at}" "${file} has ${path} at -1")
    endforeach()
  endforeach()

  write_consumer(
    CXX
    "find_package(warpsafe 0.1 REQUIRED COMPONENTS kernels)
    add_executable(program [[${example}/main.cpp]])
    warpsafe_add_sources(program [[${example}/row_sums.hip]])
    target_link_libraries(program PRIVATE warpsafe::kernels)"
  )
  set(generator "Unix Makefiles")
  set(detect_compilers TRUE)
  configure("${architectures}" "-DCMAKE_CXX_FLAGS=${cxx_flags}")
  expect_success()
  build_and_run(program "4950 -inf 24950")
endfunction()

function(test_components)
  require_installation()
  install_and_move()
  # Stands for a library built for these, whatever the outer build's architectures are.
  set(built_SIM sim64)
  set(built_HIP "gfx942;gfx11-generic")
  set(built_CUDA sm_90)
  file(GLOB_RECURSE config "${project_dir}/moved prefix/*/warpsafe-config.cmake")
  file(READ "${config}" text)
  string(
    REGEX REPLACE
    "(_warpsafe_load_package[^ ]+) [^\n]+"
    "\\1 \"${built_${backend}}\")"
    text
    "${text}"
  )
  file(WRITE "${config}" "${text}")
  string(REPLACE "-config" "-kernels" export "${config}")
  file(WRITE "${export}" "add_library(warpsafe::kernels INTERFACE IMPORTED)")
  write_consumer(
    CXX
    [[
    find_package(warpsafe REQUIRED ${components})
    if(TARGET warpsafe::kernels)
      message(STATUS "has the kernels")
    endif()
    ]]
  )

  set(served_SIM sim64)
  set(served_HIP "gfx942:xnack-;gfx1100")
  set(served_CUDA sm_90a)
  configure("${served_${backend}}" -Dcomponents=)
  expect_success("has the kernels")

  set(other_SIM sim32)
  set(other_HIP gfx90a)
  set(other_CUDA sm_80)
  set(other ${other_${backend}})
  configure(${other} -Dcomponents=kernels)
  expect_failure("has code for [^\n]*, but not for ${other}. install one built for your architectures")
  configure(${other} -Dcomponents=)
  expect_targets(${other})
  expect_output("no warpsafe::kernels")
  expect_no_output("has the kernels")
  configure(${other} -Dcomponents=kernel)
  expect_failure("no component 'kernel'")
endfunction()

function(test_a_cpack_archive_with_ninja_multi_config)
  require_installation()
  require_program(ninja)
  run(
    "${CMAKE_CPACK_COMMAND}" --config "${outer_build_dir}/CPackConfig.cmake" -C "${configuration}"
    -B "${project_dir}/packed"
  )
  expect_success()
  file(GLOB archive "${project_dir}/packed/warpsafe-*.tar.gz")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${project_dir}/unpacked here")
  file(REMOVE_RECURSE "${project_dir}/packed")
  file(GLOB prefix "${project_dir}/unpacked here/*")
  run("${prefix}/bin/warpsafe-audit" --help)
  expect_success("usage: warpsafe-audit")

  # Found in a function, then again; and a library that uses it can itself be exported.
  write_row_sums()
  write_consumer(
    CXX
    [[
    function(find_it)
      find_package(warpsafe REQUIRED COMPONENTS warp)
    endfunction()
    find_it()
    find_package(warpsafe REQUIRED)
    add_library(sums STATIC)
    warpsafe_add_sources(sums row_sums.hip)
    target_link_libraries(sums PUBLIC warpsafe::warp)
    install(TARGETS sums EXPORT sums)
    install(EXPORT sums DESTINATION lib/cmake/sums)
    add_executable(program main.cpp)
    target_link_libraries(program PRIVATE sums)
    ]]
  )
  set(generator "Ninja Multi-Config")
  configure(${narrow} "-DCMAKE_PREFIX_PATH=${prefix}")
  expect_targets(${narrow})
  build_and_run(Debug/program 4950 --config Debug)
endfunction()

function(test_fetch_content_from_git_with_ninja)
  require_program(git)
  require_program(ninja)
  # A repository of its own, since the checkout may have changes, or be no repository at all.
  set(repository "${project_dir}/repository")
  foreach(
    part
    IN
    ITEMS CMakeLists.txt cmake include probes sim
  )
    file(COPY "${source_dir}/${part}" DESTINATION "${repository}")
  endforeach()
  unset(ENV{GIT_DIR}) # Both are set inside a Git hook.
  unset(ENV{GIT_INDEX_FILE})
  set(ENV{GIT_CONFIG_GLOBAL} /dev/null)
  foreach(step IN ITEMS init "add;." "commit;--message=release" "tag;release")
    run(git -C "${repository}" -c user.name=test -c user.email=test@example.invalid ${step})
    expect_success()
  endforeach()

  write_row_sums()
  write_consumer(
    CXX
    "cmake_policy(VERSION 3.25)
    include(FetchContent)
    FetchContent_Declare(warpsafe GIT_REPOSITORY [[file://${repository}]] GIT_TAG release)
    FetchContent_MakeAvailable(warpsafe)
    add_subdirectory([[${source_dir}]] from-another-dependency)
    add_executable(program main.cpp)
    warpsafe_add_sources(program row_sums.hip)"
  )
  set(generator Ninja)
  configure(${narrow})
  expect_success()
  build_and_run(program 4950)
  run("${CMAKE_COMMAND}" --install "${build_dir}" --prefix "${project_dir}/prefix")
  expect_success()
  expect_no_output("Installing")
endfunction()

function(test_a_parent_that_exports_a_user_of_the_kernels)
  write_file(own.cpp "")
  write_project(
    "add_library(own STATIC own.cpp)
    target_link_libraries(own PUBLIC warpsafe::kernels)
    install(TARGETS own EXPORT own)
    install(EXPORT own DESTINATION lib/cmake/own)"
  )
  configure(${narrow} -DWARPSAFE_BUILD_KERNELS=ON)
  expect_failure(warpsafe_kernels "export set")
  configure(${narrow} -DWARPSAFE_BUILD_KERNELS=ON -DWARPSAFE_INSTALL=ON)
  expect_success()
endfunction()

function(test_a_parent_that_enabled_the_gpu_language)
  if(backend STREQUAL "SIM")
    message("SKIPPED: the simulator has no language of its own")
    return()
  endif()
  write_row_sums()
  write_file(own.cu "#include <warp/launch.h>\n__global__ void own() {}")
  write_consumer(
    "CXX ${language}"
    "add_subdirectory([[${source_dir}]] warpsafe)
    add_executable(program main.cpp own.cu)
    set_source_files_properties(own.cu PROPERTIES LANGUAGE ${language})
    warpsafe_add_sources(program row_sums.hip)"
  )
  string(REPLACE "sm_" "" own_list ${narrow})
  set(detect_compilers TRUE)
  configure("" -DCMAKE_${language}_ARCHITECTURES=${own_list})
  expect_targets(${narrow})
  expect_output("architectures from CMAKE_${language}_ARCHITECTURES")
  build_and_run(program 4950)
endfunction()
