# wgmma exists only in sm_90a, which every sm_90 device runs. So this one file gets sm_90a in place of
# the build's machine code for sm_90. For its other architectures the kernel is empty.
block()
  get_property(flags GLOBAL PROPERTY _WARPSAFE_TARGET_FLAGS)
  if(flags MATCHES "code=sm_90a?(;|$)" AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 12.0)
    set(source "${CMAKE_CURRENT_LIST_DIR}/launch.cu")
    if(NOT "sm_90a" IN_LIST warpsafe_names)
      set_property(SOURCE "${source}" PROPERTY COMPILE_DEFINITIONS WARPSAFE_DETAIL_PLAIN_PASS=900)
    endif()
    list(
      TRANSFORM flags
      REPLACE "compute_90,code=sm_90$" "compute_90a,code=sm_90a"
      OUTPUT_VARIABLE own
    )
    list(REMOVE_DUPLICATES own)
    set_property(GLOBAL PROPERTY _WARPSAFE_TARGET_FLAGS "${own}")
    warpsafe_add_sources(warpsafe_kernels "${source}")
    set_property(GLOBAL PROPERTY _WARPSAFE_TARGET_FLAGS "${flags}")
  else()
    target_sources(warpsafe_kernels PRIVATE "${CMAKE_CURRENT_LIST_DIR}/absent.cpp")
  endif()
endblock()
