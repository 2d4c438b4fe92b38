#pragma once

#include <optional>

#include "run/machine/launch.h"

namespace warp::detail::run {

struct requested_launch {
  extent blocks;
  extent threads;
  u64 shared_bytes = 0;           ///< Static and dynamic.
  u32 bound = max_block_threads;  ///< The kernel's own limit on a block's threads.
};

/// Why this device cannot run it, if the reason is its size.
std::optional<finding> explain_refusal(const requested_launch& request, const target& device);

}  // namespace warp::detail::run
