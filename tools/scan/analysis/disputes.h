#pragma once

#include "scan/analysis/walker.h"

namespace warp::detail::scan {

/// Adds what host code reads one way in the host pass and another in `device`.
void find_disputes(const program& host, const program& device, disputes& found);

}  // namespace warp::detail::scan
