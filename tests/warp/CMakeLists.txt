target_sources(warpsafe_tests PRIVATE coverage_test.cpp dtype_test.cpp)
warpsafe_add_sources(warpsafe_tests launch_test.hip wave_test.hip)
