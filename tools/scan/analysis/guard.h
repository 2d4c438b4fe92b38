// The conditions under which a line runs, and the threads that meet them.
#pragma once

#include <functional>

#include "scan/analysis/value.h"

namespace warp::detail::scan {

struct guard {
  const formula* condition = nullptr;
  bool holds = true;
  influences from{};
  bool is_loop = false;
  bool is_left_over = false;  ///< From an early exit. The line is not inside its statement.
  const guard* outer = nullptr;
};

/// Whether `test` holds for some thread that passes the guards, in some round of the innermost
/// loop that `subject` counts. A guard that cannot be evaluated lets every thread pass.
bool any_sample(const block_shape& block, const guard* under, const formula* subject,
                const std::function<bool(const sample&)>& test);

/// Whether a thread in the upper half of a group of 64 passes the guards.
bool has_upper_half(const block_shape& block, const guard* under);

/// Whether a guard compares `subject`, or a part of it, with something unknown. Most kernels have
/// some `threadIdx.x < count`, so that counts only with `by_any_thread_index`.
bool has_unknown_limit(const block_shape& block, const guard* under, const formula* subject,
                       bool by_any_thread_index = false);

/// One thread of each group.
struct leader {
  const cut* of = nullptr;
  std::int64_t position = 0;
};

std::vector<leader> leaders_of(const guard* under);

}  // namespace warp::detail::scan
