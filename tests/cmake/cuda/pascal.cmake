function(test_the_kernels_instructions_have_a_form_for_sm_60_and_sm_61)
  if(device_compiler_version VERSION_GREATER_EQUAL 13)
    message("SKIPPED: CUDA 13 has no sm_60")
    return()
  endif()
  write_library(
    [[
#include "instructions.h"
__global__ void use(const warp::detail::packet* from, unsigned* to) {
  *to = warp::detail::scale_byte(warp::detail::load_once(from).words[0], 1, 64, *to);
}
]]
    "target_include_directories(library PRIVATE [[${source_dir}/kernels]])"
  )
  configure("60-real;61-real")
  build(library)
  expect_success()
endfunction()
