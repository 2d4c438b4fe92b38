// AMD and the simulator run the portable kernel alone.
#include "gemv/problem.h"

std::optional<warp::status> warp::detail::launch_vendor_path(dtype /*type*/,
                                                             const gemv_problem& /*problem*/,
                                                             stream_t /*stream*/,
                                                             bool /*dependent_launch*/) {
  return std::nullopt;
}
