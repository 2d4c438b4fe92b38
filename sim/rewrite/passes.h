// The steps from the kernel language to C++. <sim/translated.h> defines the names that they write.
#pragma once

#include <vector>

#include "functions.h"
#include "source.h"

namespace warp::sim::rewrite {

/// `kernel<<<shape>>>(arguments)` becomes `(pending_launch(shape), kernel(arguments))`, and each
/// kernel hands its body to that launch. The compiler thus resolves the call as it would on a GPU.
void translate_launches(source& code, const std::vector<function>& functions);

/// A __shared__ variable becomes a reference to memory that belongs to the running block.
void translate_shared_memory(source& code);

/// Makes each thread keep its position, from which the scheduler tells which lanes are together.
void track_positions(source& code, const std::vector<function>& functions);

}  // namespace warp::sim::rewrite
