// Decides whether the tensor-core GEMV can serve a call, and launches it.
#include "gemv/nvidia/recent_plans.h"
#include "gemv/tensor_core/launch.h"

namespace warp::detail {
namespace tensor_core {
namespace {

static_assert(targets[0].lanes == lanes,
              "warpsafe: the probed width is not that of PTX's fragments");
static_assert(shapes[shape_count - 1].rows == max_tile_rows);

/// The kernel counts in 32 bits, which reaches 16 GB of weights.
bool fits_indices(const gemv_problem& problem) {
  constexpr std::int64_t limit = std::int64_t{1} << 30;
  const std::int64_t chunks = problem.weights.inputs / weights_per_chunk;
  return chunks > 0 && problem.weights.outputs * chunks <= limit &&
         (problem.x.rows - 1) * problem.x.stride / x_per_packet <= limit;
}

plan plan_for(const gemv_problem& problem, const device& current, bool is_dependent) {
  const weights_4bit& weights = problem.weights;
  const workload work{problem.x.rows, weights.outputs, weights.inputs / weights_per_chunk,
                      is_dependent, pairs_share_a_scale(weights.inputs, weights.blocksize)};
  static recent_plans<plan> recent;
  return recent.get({work.rows, work.outputs, work.chunks, weights.blocksize, is_dependent ? 1 : 0,
                     current.ordinal},
                    [&] { return fastest_plan(work, current); });
}

}  // namespace
}  // namespace tensor_core

float estimate_tensor_core(const gemv_problem& problem, const device& current) {
  if (!problem.is_aligned || problem.weights.outputs == 0 || !tensor_core::fits_indices(problem)) {
    return INFINITY;
  }
  return problem.x.rows == 0 ? 0 : tensor_core::plan_for(problem, current, false).microseconds;
}

status launch_tensor_core(dtype type, const gemv_problem& problem, const device& current,
                          stream_t stream, bool dependent_launch) {
  using namespace tensor_core;
  // The first architecture with clusters is also the first with dependent launch.
  const bool is_dependent = dependent_launch && current.max_cluster_blocks > 1;
  const plan chosen = plan_for(problem, current, is_dependent);
  return type == dtype::fp16 ? launch_plan<fp16>(problem, chosen, stream, is_dependent)
                             : launch_plan<bf16>(problem, chosen, stream, is_dependent);
}

}  // namespace warp::detail
