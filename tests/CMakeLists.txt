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

add_executable(warpsafe_tests)
target_include_directories(warpsafe_tests PRIVATE . ../probes)
target_link_libraries(warpsafe_tests PRIVATE GTest::gtest_main)
add_subdirectory(warp)
if(warpsafe_backend STREQUAL "SIM")
  add_subdirectory(sim)
endif()
if(WARPSAFE_BUILD_KERNELS)
  add_subdirectory(kernels)
endif()
set_property(TARGET warpsafe_tests PROPERTY CROSSCOMPILING_EMULATOR ${warpsafe_launcher})
gtest_discover_tests(
  warpsafe_tests
  NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT ${warpsafe_timeout}
  PROPERTIES LABELS unit
)

add_subdirectory(audit)
add_subdirectory(cmake)
