target_sources(warpsafe_tests PRIVATE coverage_test.cpp dtype_test.cpp lane_mask_test.cpp)
warpsafe_add_sources(warpsafe_tests block_test.hip launch_test.hip reduce_test.hip wave_test.hip)
