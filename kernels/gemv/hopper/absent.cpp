// For a build without machine code for sm_90.
#include "gemv/problem.h"

namespace warp::detail {

bool has_hopper(const device& /*current*/) { return false; }

status estimate_hopper(const gemv_problem& /*problem*/, const device& /*current*/,
                       float& microseconds) {
  microseconds = INFINITY;
  return {};
}

status launch_hopper(dtype /*type*/, const gemv_problem& /*problem*/, const device& /*current*/,
                     stream_t /*stream*/, bool /*is_dependent*/) {
  return status::failure(status_code::unsupported_device, "this build has no hopper path");
}

}  // namespace warp::detail
