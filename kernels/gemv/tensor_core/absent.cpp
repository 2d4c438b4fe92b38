// AMD and the simulator have no tensor cores of NVIDIA's.
#include "gemv/problem.h"

namespace warp::detail {

float estimate_tensor_core(const gemv_problem& /*problem*/, const device& /*current*/) {
  return INFINITY;
}

status launch_tensor_core(dtype /*type*/, const gemv_problem& /*problem*/,
                          const device& /*current*/, stream_t /*stream*/, bool /*is_dependent*/) {
  return status::failure(status_code::unsupported_device, "this build has no tensor_core path");
}

}  // namespace warp::detail
