#pragma once

#include <memory>

#include "scan/frontend/passes.h"
#include "scan/model/program.h"

namespace warp::detail::scan {

/// Runs Clang over one pass of `source`. Throws unreadable.
std::unique_ptr<program> parse(const source_file& source, const pass& which);

}  // namespace warp::detail::scan
