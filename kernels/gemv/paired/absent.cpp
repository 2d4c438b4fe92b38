// For a build with no target that has a dot product of pairs.
#include "gemv/problem.h"

namespace warp::detail {

bool has_paired(const device& /*current*/) { return false; }

status launch_paired(dtype /*type*/, const gemv_problem& /*problem*/, stream_t /*stream*/) {
  return status::failure(status_code::unsupported_device, "this build has no paired path");
}

}  // namespace warp::detail
