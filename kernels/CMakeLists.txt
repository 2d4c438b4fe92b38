add_library(
  warpsafe_kernels
  STATIC
  arguments.cpp
  bitmask/token_bitmask.cpp
  gemv/choose_path.cpp
  gemv/gemv_4bit.cpp
  gemv/hopper/plan.cpp
  gemv/layout.cpp
  gemv/problem.cpp
  gemv/quantize.cpp
  gemv/small/plan.cpp
  gemv/tensor_core/plan.cpp
)
add_library(warpsafe::kernels ALIAS warpsafe_kernels)
warpsafe_add_sources(
  warpsafe_kernels bitmask/launch.hip gemv/portable/launch_bf16.hip gemv/portable/launch_fp16.hip
  gemv/portable/launch_fp32.hip gemv/small/launch_fine.hip gemv/small/launch_shallow.hip gemv/tiled/launch_bf16.hip gemv/tiled/launch_fp16.hip
)
if(warpsafe_backend STREQUAL "CUDA")
  warpsafe_add_sources(warpsafe_kernels gemv/tensor_core/launch.cu)
else()
  target_sources(warpsafe_kernels PRIVATE gemv/tensor_core/absent.cpp)
endif()
if(warpsafe_backend STREQUAL "HIP")
  warpsafe_add_sources(warpsafe_kernels gemv/paired/launch.hip)
else()
  target_sources(warpsafe_kernels PRIVATE gemv/paired/absent.cpp)
endif()
include(gemv/hopper/sources.cmake)
target_include_directories(warpsafe_kernels PRIVATE .)
target_link_libraries(warpsafe_kernels PUBLIC warpsafe::warp)
# A parent without a build type should still get fast kernels.
target_compile_options(warpsafe_kernels PRIVATE $<$<CONFIG:>:-O2>)
set_target_properties(warpsafe_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
