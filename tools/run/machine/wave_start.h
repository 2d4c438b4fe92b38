#pragma once

#include "run/machine/launch.h"
#include "run/machine/wave.h"

namespace warp::detail::run {

/// Gives a wave the registers that "Initial Kernel Execution State" in LLVM's AMDGPU user guide
/// promises. `threads` is the block's shape, which is smaller at a ragged edge of the grid.
void start_wave(wave& w, const launch& work, const extent& block_id, const extent& threads);

}  // namespace warp::detail::run
