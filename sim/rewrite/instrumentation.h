#pragma once

#include <string>
#include <vector>

#include "source.h"

namespace warp::sim::rewrite {

/// How to compile a translated file so that the scheduler can follow its threads.
struct instrumentation {
  std::vector<const char*> flags;
  std::string epilogue;  ///< Source text that directs the compiler's hooks to the simulator's.
};

instrumentation choose_instrumentation(const source& code, bool is_for_a_debugger);

}  // namespace warp::sim::rewrite
