target_sources(warpsafe_tests PRIVATE coverage_test.cpp dtype_test.cpp lane_mask_test.cpp)
add_device_tests(reduce reduce_test.hip)
if(warpsafe_backend STREQUAL "HIP")
  # For wide_operand_test: the assembler refuses an invalid instruction, so no GPU is needed to see one.
  set(through_the_assembler -save-temps=obj)
endif()
add_device_tests(
  waves block_test.hip launch_test.hip matrix_core_test.hip wave_test.hip wide_operand_test.hip
  OPTIONS ${through_the_assembler}
)
