#pragma once

#include "run/machine/program.h"

namespace warp::detail::run {

/// Whether the code has a loop that asks the same of shared memory again and again. Its waves then
/// order their accesses by flags or locks, and an atomic load looks like any other in machine code.
bool polls_shared_memory(program& code, u64 begin, u64 end);

}  // namespace warp::detail::run
