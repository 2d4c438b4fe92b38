_warpsafe_glob_literal(here "${CMAKE_CURRENT_SOURCE_DIR}")
file(GLOB sources CONFIGURE_DEPENDS "${here}/*.cpp")
add_executable(warpsafe_instruction_tests ${sources})
target_compile_features(warpsafe_instruction_tests PRIVATE cxx_std_20)
set_target_properties(warpsafe_instruction_tests PROPERTIES CXX_SCAN_FOR_MODULES OFF)
target_compile_definitions(
  warpsafe_instruction_tests
  PRIVATE "WARPSAFE_ASSEMBLER=R\"(${CMAKE_HIP_COMPILER})\""
)
# The cases are many small functions that each run briefly, so optimising them would not pay.
target_compile_options(warpsafe_instruction_tests PRIVATE -O0)
set_source_files_properties(rig.cpp host_numbers.cpp arithmetic.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(
  warpsafe_instruction_tests
  PRIVATE warpsafe_run_machine warpsafe_run_shared GTest::gmock_main "${WARPSAFE_COMGR_LIBRARY}"
)
gtest_discover_tests(
  warpsafe_instruction_tests
  NO_PRETTY_VALUES
  DISCOVERY_MODE PRE_TEST
  PROPERTIES LABELS runner
)
