// The portable GEMV's blocks, with RDNA's dot product of pairs for their arithmetic.
#include <warp/matrix_support.h>

#include "gemv/paired/multiplier.h"
#include "gemv/portable/launch.h"

namespace warp::detail {
namespace {

template <class T>
status launch_type(const gemv_problem& problem, stream_t stream) {
  return launch_tiles<T, aligned_chunk<1>, pair_multiplier, 1, max_paired_rows>(problem, stream);
}

}  // namespace

// The chips with WMMA have the dot product for both types.
bool has_paired(const device& current) {
  return starts_with(current.architecture, "gfx1") && has_matrix_cores(current);
}

status launch_paired(dtype type, const gemv_problem& problem, stream_t stream) {
  return type == dtype::fp16 ? launch_type<fp16>(problem, stream)
                             : launch_type<bf16>(problem, stream);
}

}  // namespace warp::detail
