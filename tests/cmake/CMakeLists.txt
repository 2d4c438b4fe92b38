# Each function test_<name> in a scenario file is one test. harness.cmake runs it. The files in
# every/ apply to all back ends, and those in cuda/, hip/ and sim/ to one.
string(TOLOWER ${warpsafe_backend} folder)
set(here "${warpsafe_root_glob}/tests/cmake")
file(GLOB scenario_files CONFIGURE_DEPENDS "${here}/every/*.cmake" "${here}/${folder}/*.cmake")

set(gpu_objects "")
if(WARPSAFE_BUILD_KERNELS)
  set(gpu_objects "$<$<CONFIG:Release>:$<TARGET_OBJECTS:warpsafe_kernels_warpsafe_1>>")
endif()

file(
  GENERATE OUTPUT "settings-$<CONFIG>.cmake"
  CONTENT
    "
set(source_dir [==[${PROJECT_SOURCE_DIR}]==])
set(outer_build_dir [==[${CMAKE_BINARY_DIR}]==])
set(backend ${warpsafe_backend})
set(architectures [==[${warpsafe_names}]==])
set(language ${warpsafe_language})
set(generator [==[${CMAKE_GENERATOR}]==])
set(cxx_compiler [==[${CMAKE_CXX_COMPILER}]==])
set(device_compiler [==[${CMAKE_${warpsafe_language}_COMPILER}]==])
set(device_compiler_version ${CMAKE_${warpsafe_language}_COMPILER_VERSION})
set(cxx_flags [==[${CMAKE_CXX_FLAGS}]==])
set(configuration $<CONFIG>)
set(outer_has_kernels ${WARPSAFE_BUILD_KERNELS})
set(outer_installs ${WARPSAFE_INSTALL})
set(launcher [==[${warpsafe_launcher}]==])
set(gpu_objects [==[${gpu_objects}]==])
"
)

foreach(file IN LISTS scenario_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  cmake_path(GET file STEM scenario)
  file(STRINGS "${file}" tests REGEX "^function\\(test_")
  list(TRANSFORM tests REPLACE "^function\\(test_(.*)\\)$" "\\1")
  foreach(test IN LISTS tests)
    add_test(
      NAME ${scenario}.${test}
      COMMAND
        "${CMAKE_COMMAND}" "-Dscenario_file=${file}" -Dtest=${test}
        "-Dsettings=${CMAKE_CURRENT_BINARY_DIR}/settings-$<CONFIG>.cmake" -P
        "${CMAKE_CURRENT_SOURCE_DIR}/harness.cmake"
    )
    set_tests_properties(
      ${scenario}.${test}
      PROPERTIES LABELS build SKIP_REGULAR_EXPRESSION "SKIPPED: "
    )
  endforeach()
endforeach()
