#pragma once

#include "scan/command/options.h"

namespace warp::detail::scan {

struct outcome {
  std::vector<report::finding> findings;  ///< One for each line and kind, in the order of lines.
  std::vector<report::finding> failures;  ///< Files that could not be checked.
  std::set<int> widths;
  std::size_t checked_files = 0;
  std::size_t other_files = 0;  ///< They are not compiled as HIP.
  std::size_t silenced = 0;     ///< By comments.
};

/// Scans the chosen files in parallel. Throws refusal if there are none.
outcome scan_files(const options& chosen);

}  // namespace warp::detail::scan
