// What a walk through a kernel, or through host code, saw. The checks read this and nothing else.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "scan/analysis/guard.h"

namespace warp::detail::scan {

/// A wave operation, and how far the data in its result has travelled.
struct exchange {
  int order = 0;
  const node* source = nullptr;
  site at{};
  const guard* under = nullptr;
  value input{};
  value lane{};  ///< A shuffle's source lane or distance.
  value group{};
  value members{};  ///< The mask of a *_sync call.

  int reach = 0;  ///< The size of the groups within which it mixes data, or 0 if that is unknown.
  bool reach_by_width = false;
  std::uint64_t distances = 0;  ///< The powers of two in this run of shuffles so far.
  std::int64_t farthest = 0;    ///< The largest value of `lane`.
  bool is_on_partial_results = false;
  const cut* scan_lanes = nullptr;  ///< The lane numbers that decide who adds a scan's next term.
};

/// Arithmetic or a conversion, where an operand is a lane mask or depends on the width or a lane.
struct calculation {
  const node* source = nullptr;
  site at{};
  const guard* under = nullptr;
  value left{};
  value right{};
};

/// The result of a wave operation is written to memory, or some lanes keep it.
struct result_use {
  site at{};
  const guard* under = nullptr;
  influences result{};
  influences address{};
  bool is_in_memory = false;
};

/// To shared memory, or to another array by an index that follows the width.
struct array_access {
  site at{};
  const guard* under = nullptr;
  target place{};
  influences from{};  ///< The index's.
  bool is_write = false;
  bool is_read = false;
};

/// A loop's counter that goes up in equal steps.
struct stride {
  site at{};
  const guard* under = nullptr;
  const formula* counter = nullptr;
  value start{};
  value step{};
};

struct launch {
  site at{};
  const function* kernel = nullptr;  ///< Null if the walk cannot tell.
  value grid{};
  value block{};
  value shared_bytes{};
  std::vector<value> arguments{};
  bool is_conditional = false;
  bool is_by_chip = false;  ///< The host chose it by the card's name.

  /// The block's size, or 0 if that is unknown.
  [[nodiscard]] std::int64_t known_threads() const {
    std::int64_t threads = 1;
    for (const std::string_view axis : axis_names) {
      threads *= std::clamp<std::int64_t>(block.member(axis).number().value_or(0), 0, UINT16_MAX);
    }
    return threads;
  }
};

struct disputed_use {
  const node* read = nullptr;
  site at{};
  std::string purpose{};
};

struct constant_use {
  site at{};
  bool deals_out_threads = false;
  bool is_in_wave_operation = false;
};

struct trace {
  int lanes = 0;
  block_shape block{};
  value launch_bound{};
  bool reads_width = false;
  bool reads_grid_size = false;

  std::deque<exchange> exchanges{};
  std::vector<calculation> calculations{};
  std::vector<result_use> result_uses{};
  std::vector<array_access> array_accesses{};
  std::set<int> escaped{};  ///< Shared variables that code out of sight may read or write.
  std::vector<stride> strides{};
  std::map<const named_constant*, constant_use> constants{};

  std::vector<launch> launches{};
  std::vector<disputed_use> disputed_uses{};
  std::set<const function*> reached{};  ///< Functions that were entered, and kernels named.

  // What the above point to.
  formulas terms{};
  std::deque<cut> groups{};
  std::deque<guard> guards{};
  std::deque<field_path> paths{};
};

}  // namespace warp::detail::scan
