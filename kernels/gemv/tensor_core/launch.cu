// Decides whether the tensor-core GEMV can serve a call, and launches it.
#include "gemv/recent_plans.h"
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
  const weights_4bit& weights = problem.weights;
  return weights.inputs > 0 && weights.outputs * weights.inputs <= limit * weights_per_chunk &&
         weights.outputs <= limit && (problem.x.rows == 1 || problem.x.stride <= limit);
}

plan plan_for(const gemv_problem& problem, const device& current, bool is_dependent) {
  const weights_4bit& weights = problem.weights;
  static recent_plans<plan> recent;
  return recent.get({problem.x.rows, weights.outputs, weights.inputs, weights.blocksize,
                     (is_dependent ? 2 : 0) + (problem.x_is_aligned ? 1 : 0), current.ordinal},
                    [&] { return fastest_plan(workload_of(problem, is_dependent), current); });
}

}  // namespace
}  // namespace tensor_core

float estimate_tensor_core(const gemv_problem& problem, const device& current) {
  if (!problem.packed_is_aligned || problem.weights.outputs == 0 ||
      !tensor_core::fits_indices(problem)) {
    return INFINITY;
  }
  return problem.x.rows == 0 ? 0 : tensor_core::plan_for(problem, current, false).microseconds;
}

status launch_tensor_core(dtype type, const gemv_problem& problem, const device& current,
                          stream_t stream, bool is_dependent) {
  using namespace tensor_core;
  const plan chosen = plan_for(problem, current, is_dependent);
  return type == dtype::fp16 ? launch_plan<fp16>(problem, chosen, stream, is_dependent)
                             : launch_plan<bf16>(problem, chosen, stream, is_dependent);
}

}  // namespace warp::detail
