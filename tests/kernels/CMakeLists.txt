target_sources(
  warpsafe_tests
  PRIVATE
    arguments_test.cpp
    bitmask_test.cpp
    gemv_test.cpp
    large_test.cpp
    plan_test.cpp
    quantize_test.cpp
    small_test.cpp
    tensor_core_test.cpp
)
target_include_directories(warpsafe_tests PRIVATE ../../kernels)
target_link_libraries(warpsafe_tests PRIVATE warpsafe::kernels)

if("sim32" IN_LIST warpsafe_names)
  add_device_tests(
    plain_ptx plain_ptx_test.hip
    OPTIONS "-iquote${CMAKE_CURRENT_SOURCE_DIR}/plain_ptx"
  )
endif()
