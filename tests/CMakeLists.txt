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

add_executable(warpsafe_tests warp/coverage_test.cpp warp/dtype_test.cpp)
warpsafe_add_sources(warpsafe_tests warp/launch_test.hip warp/wave_test.hip)
target_include_directories(warpsafe_tests PRIVATE . ../probes)
target_link_libraries(warpsafe_tests PRIVATE GTest::gtest_main)
if(warpsafe_backend STREQUAL "SIM")
  warpsafe_add_sources(warpsafe_tests warp/simulator_test.hip)
endif()
if(WARPSAFE_BUILD_KERNELS)
  target_sources(
    warpsafe_tests
    PRIVATE
      kernels/arguments_test.cpp
      kernels/bitmask_test.cpp
      kernels/gemv_test.cpp
      kernels/large_test.cpp
      kernels/quantize_test.cpp
  )
  target_link_libraries(warpsafe_tests PRIVATE warpsafe::kernels)
endif()
set_property(TARGET warpsafe_tests PROPERTY CROSSCOMPILING_EMULATOR ${warpsafe_launcher})
gtest_discover_tests(
  warpsafe_tests
  NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST
  DISCOVERY_TIMEOUT ${warpsafe_timeout}
  PROPERTIES LABELS unit
)

add_subdirectory(cmake)
