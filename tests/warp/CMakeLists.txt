target_sources(warpsafe_tests PRIVATE coverage_test.cpp dtype_test.cpp lane_mask_test.cpp)
warpsafe_add_sources(
  warpsafe_tests
  block_test.hip
  launch_test.hip
  reduce_test.hip
  wave_test.hip
  wide_operand_test.hip
)
if(warpsafe_backend STREQUAL "HIP")
  # Goes through the assembler, which refuses an invalid instruction, so no GPU is needed to see one.
  set_source_files_properties(wide_operand_test.hip PROPERTIES COMPILE_OPTIONS -save-temps=obj)
endif()
