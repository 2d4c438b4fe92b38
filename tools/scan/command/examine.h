#pragma once

#include <memory>

#include "report/finding.h"
#include "scan/model/program.h"

namespace warp::detail::scan {

/// Runs every check on the passes of one file, of which the first is the host's. Throws too_large.
std::vector<report::finding> examine(const std::vector<std::unique_ptr<program>>& passes);

}  // namespace warp::detail::scan
