#pragma once

#include <array>
#include <optional>

#include "run/isa/assembly.h"

namespace warp::detail::run {

/// Data-parallel primitives: an instruction's first source comes from another lane.
struct dpp_pattern {
  std::array<u8, max_lanes> source_lane{};
  lane_mask has_source = 0;           ///< Other lanes would read past the end of their row.
  lane_mask enabled = ~lane_mask{0};  ///< By row_mask and bank_mask.
  bool missing_reads_zero = false;    ///< Otherwise such a lane writes nothing.
  bool reads_inactive = false;

  /// The lanes whose source lane exists and may be read.
  [[nodiscard]] lane_mask supplied(const wave& w) const;
  void gather(const u32* from, lane_mask supplied, int lanes, row& to) const;
};

/// Takes the DPP modifiers, if there are any.
std::optional<dpp_pattern> take_dpp(assembly& line);

}  // namespace warp::detail::run
