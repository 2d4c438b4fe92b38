// For --compare: follows what type of number each lane of each register holds, so that floats are
// allowed their rounding and integers none.
#pragma once

#include <unordered_map>

#include "run/isa/instruction.h"

namespace warp::detail::run {

using lane_types = std::array<number_type, max_lanes>;

class wave_types {
 public:
  /// For any instruction that does not access memory.
  void follow(const wave& w);

  /// Of all that the instruction reads, or of one word of each operand.
  [[nodiscard]] lane_types of_sources(const wave& w, std::optional<int> word = {}) const;
  void set_results(const wave& w, const lane_types& types, std::optional<int> word = {});

  std::array<lane_types, spare_register + 1> vectors;
  std::array<number_type, slot::count> scalars;
  std::unordered_map<u32, lane_types> stack;
};

}  // namespace warp::detail::run
