# Warnings in warpsafe's own code are for its developers. A parent's warning flags are for its own.
include_guard(GLOBAL)

if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX,HIP>:-Wall;-Wextra;-Wshadow>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall>"
  )
else()
  add_compile_options(-w)
  set_property(
    TARGET warpsafe_warp
    PROPERTY
      INTERFACE_SYSTEM_INCLUDE_DIRECTORIES
        "${PROJECT_SOURCE_DIR}/include"
        "${PROJECT_SOURCE_DIR}/kernels/include"
        "${warpsafe_generated_dir}"
  )
endif()
