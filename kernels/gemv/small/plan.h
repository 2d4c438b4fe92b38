// Chooses a shape for a small call, from a model of its time, and launches it.
#pragma once

#include "gemv/problem.h"

namespace warp::detail::small {

struct plan {
  int shape;       ///< Its index in the kernel's table.
  int part_shift;  ///< Of the fine kernel: log2 of the threads that divide a row.
  /// On an H100. Infinite if the kernel cannot serve the call.
  float microseconds;
};

/// It does not depend on the device, so that the result's bits do not.
plan fastest_fine_plan(dtype type, const gemv_problem& problem);
plan fastest_shallow_plan(const gemv_problem& problem, const device& current);

status launch_fine(dtype type, const gemv_problem& problem, const plan& chosen, stream_t stream,
                   bool is_dependent);
status launch_shallow(dtype type, const gemv_problem& problem, const plan& chosen, stream_t stream,
                      bool is_dependent);

}  // namespace warp::detail::small
