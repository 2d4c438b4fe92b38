# dim3(16, 16) and its kin put parts of several rows in one wave, and more of them at 64 lanes.
function(test_a_wave_may_not_span_rows)
  write_library(
    [[
#include <warp/launch.h>
struct body {
  static constexpr warp::extent block_shape(int /*lanes*/) { return {16, 16}; }
  template <int Lanes>
  __device__ void operator()(warp::wave<Lanes>) const {}
};
warp::status run() { return warp::launch(body{}, warp::blocks(1), nullptr); }
]]
  )
  configure("${architectures}")
  build(library)
  expect_failure("with x a multiple of lanes")
endfunction()
