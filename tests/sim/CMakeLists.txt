target_sources(warpsafe_tests PRIVATE runtime_test.cpp)
warpsafe_add_sources(warpsafe_tests cuda_test.cu lockstep_test.hip)
add_device_tests(simulator divergence_test.hip intrinsics_test.hip language_test.hip loops_test.hip reports_test.hip)
