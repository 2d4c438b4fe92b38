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

# rocWMMA refuses to compile for a target without matrix cores, and for the generic ones.
set(others ${warpsafe_names})
list(FILTER others EXCLUDE REGEX "^gfx(90a|942|950|110[0-2]|120[01])(:|$)")
if(warpsafe_backend STREQUAL "HIP" AND NOT others)
  # Not by its main header: Debian's package has that one and lacks the rest.
  find_path(
    WARPSAFE_ROCWMMA
    rocwmma/internal/accessors.hpp
    HINTS "${CMAKE_HIP_COMPILER_ROCM_ROOT}/include"
  )
  mark_as_advanced(WARPSAFE_ROCWMMA)
  if(WARPSAFE_ROCWMMA)
    add_device_tests(rocwmma rocwmma_test.hip OPTIONS "-isystem${WARPSAFE_ROCWMMA}")
  else()
    message(STATUS "warpsafe: no rocWMMA, so the matrix layouts are not checked against it")
  endif()
endif()
