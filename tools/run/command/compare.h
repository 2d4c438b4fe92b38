#pragma once

#include <filesystem>
#include <optional>

#include "run/base.h"

namespace warp::detail::run {

struct traced_run {
  std::string target;
  std::filesystem::path trace;
};

struct comparison {
  std::optional<finding> difference;
  std::size_t compared = 0;
  std::size_t unpaired = 0;  ///< Results with no counterpart of the same size in the other run.
};

/// Finds the first result that differs. `tolerance` replaces the default for every type of float.
comparison compare(const traced_run& first, const traced_run& second,
                   std::optional<double> tolerance);

}  // namespace warp::detail::run
