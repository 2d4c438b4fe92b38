include(FetchContent)
FetchContent_Declare(
  GTest
  GIT_REPOSITORY https://github.com/google/googletest.git
  GIT_TAG v1.15.2
  FIND_PACKAGE_ARGS CONFIG
)
set(INSTALL_GTEST OFF)
FetchContent_MakeAvailable(GTest)
include(GoogleTest)
include(../cmake/detail/join_sources.cmake)

add_executable(warpsafe_tests)
target_include_directories(warpsafe_tests PRIVATE . ../probes)
target_link_libraries(warpsafe_tests PRIVATE GTest::gtest_main)

# Most of a test file's compile time goes on GoogleTest, so files are compiled several at once, and
# lightly optimised. They must not define the same names.
set_target_properties(warpsafe_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(
  warpsafe_tests
  PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>
)

# Compiles the listed .hip files as one. OPTIONS are for these files alone.
function(add_device_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" OPTIONS)
  set(joined "${CMAKE_CURRENT_BINARY_DIR}/${name}.hip")
  _warpsafe_join_sources("${joined}" ${arg_UNPARSED_ARGUMENTS})
  if(warpsafe_backend STREQUAL "SIM" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # The same ASan checks, as calls. Inline they take longer to compile than these tests to run.
    list(APPEND arg_OPTIONS --param=asan-instrumentation-with-call-threshold=0)
  endif()
  set_source_files_properties("${joined}" PROPERTIES COMPILE_OPTIONS "${arg_OPTIONS}")
  warpsafe_add_sources(warpsafe_tests "${joined}")
endfunction()

add_subdirectory(warp)
if(warpsafe_backend STREQUAL "SIM")
  add_subdirectory(sim)
endif()
if(WARPSAFE_BUILD_KERNELS)
  add_subdirectory(kernels)
endif()

function(discover_unit_tests suffix)
  set_property(TARGET warpsafe_tests PROPERTY CROSSCOMPILING_EMULATOR ${ARGN})
  gtest_discover_tests(
    warpsafe_tests
    TEST_SUFFIX "${suffix}"
    TEST_LIST unit_tests${suffix}
    NO_PRETTY_VALUES
    DISCOVERY_MODE PRE_TEST
    DISCOVERY_TIMEOUT ${warpsafe_timeout}
    PROPERTIES LABELS unit
  )
endfunction()

if(warpsafe_has_hardware OR NOT warpsafe_emulated)
  discover_unit_tests("" ${warpsafe_launcher})
endif()
if(warpsafe_emulated)
  # Some tests need two devices.
  set(devices ${warpsafe_emulated})
  if(NOT devices MATCHES ";")
    list(APPEND devices ${devices})
  endif()
  _warpsafe_emulator(emulator ${devices})
  list(INSERT emulator 1 --suppressions "${CMAKE_CURRENT_SOURCE_DIR}/unit.suppressions")
  _warpsafe_build_runner_for(warpsafe_tests)
  discover_unit_tests(.emulated ${emulator})
  set_property(
    DIRECTORY
    APPEND
    PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_SOURCE_DIR}/label_emulated.cmake"
  )
endif()
if(TARGET warpsafe-run)
  add_subdirectory(run)
endif()
if(TARGET warpsafe-scan)
  add_subdirectory(scan)
elseif(warpsafe_backend STREQUAL "HIP")
  add_test(
    NAME scanner
    COMMAND "${CMAKE_COMMAND}" -E echo "SKIPPED: needs ${warpsafe_scanner_lacks}"
  )
  set_tests_properties(scanner PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: ")
endif()

add_subdirectory(audit)
add_subdirectory(cmake)
