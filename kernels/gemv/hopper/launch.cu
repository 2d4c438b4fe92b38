// Decides whether the Hopper kernel can serve a call, and launches it.
#include <atomic>
#include <cstring>
#include <mutex>

#include "gemv/hopper/launch.h"
#include "gemv/recent_plans.h"

namespace warp::detail {
namespace hopper {
namespace {

static_assert(targets[0].lanes == lanes,
              "warpsafe: the probed width is not that of PTX's fragments");

/// Asks the runtime once for each device. Every shape fills a compute unit, so one stands for all.
status capacity_of(const device& current, const capacity*& result) {
  static capacity cached[max_devices];
  static std::atomic<bool> ready[max_devices];
  static std::mutex filling;
  capacity& room = cached[current.ordinal];
  result = &room;
  if (ready[current.ordinal].load(std::memory_order_acquire)) {
    return {};
  }
  const std::scoped_lock lock(filling);
  if (!ready[current.ordinal].load(std::memory_order_relaxed)) {
    for (int size = 1; size <= std::min(max_cluster_blocks, current.max_cluster_blocks); ++size) {
      WARPSAFE_TRY(resident_blocks<body<bf16, tile<0>>>(options_for<tile<0>>(size, false),
                                                        room.blocks[size]));
    }
    ready[current.ordinal].store(true, std::memory_order_release);
  }
  return {};
}

status plan_for(const gemv_problem& problem, const device& current, plan& result) {
  const weights_4bit& weights = problem.weights;
  const capacity* room = nullptr;
  WARPSAFE_TRY(capacity_of(current, room));
  const int step_inputs =
      (pairs_share_a_scale(weights.inputs, weights.blocksize) ? 2 : 1) * weights_per_chunk;
  const workload work{problem.x.rows, weights.outputs, weights.inputs, step_inputs};
  static recent_plans<plan> recent;
  result = recent.get({work.rows, work.outputs, work.inputs, step_inputs, current.ordinal},
                      [&] { return fastest_plan(work, *room); });
  return {};
}

}  // namespace
}  // namespace hopper

bool has_hopper(const device& current) { return std::strcmp(current.architecture, "sm_90") == 0; }

status estimate_hopper(const gemv_problem& problem, const device& current, float& microseconds) {
  // The kernel counts steps, spans and tiles in 32 bits.
  constexpr std::int64_t limit = std::int64_t{1} << 30;
  const weights_4bit& weights = problem.weights;
  const matrix<const void>& x = problem.x;
  microseconds = INFINITY;
  if (!has_hopper(current) || !problem.is_aligned || weights.inputs == 0 || weights.outputs == 0 ||
      x.rows == 0 || (x.rows > 1 && x.stride < x.columns) || x.stride > limit ||
      weights.outputs > limit / (weights.inputs / weights_per_chunk) ||
      x.rows > limit * hopper::warp_outputs / (weights.outputs + hopper::warp_outputs)) {
    return {};
  }
  hopper::plan chosen{};
  WARPSAFE_TRY(hopper::plan_for(problem, current, chosen));
  microseconds = chosen.microseconds;
  return {};
}

status launch_hopper(dtype type, const gemv_problem& problem, const device& current,
                     stream_t stream, bool is_dependent) {
  hopper::plan chosen{};
  WARPSAFE_TRY(hopper::plan_for(problem, current, chosen));
  return type == dtype::fp16 ? hopper::launch_plan<fp16>(problem, chosen, stream, is_dependent)
                             : hopper::launch_plan<bf16>(problem, chosen, stream, is_dependent);
}

}  // namespace warp::detail
