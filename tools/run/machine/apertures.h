#pragma once

#include "run/base.h"

namespace warp::detail::run {

// A flat address in one of these 4 GiB windows means the block's shared memory or the lane's stack.
// No host pointer is this high.
constexpr u64 shared_aperture = u64{1} << 48;
constexpr u64 private_aperture = u64{2} << 48;

constexpr bool is_in_aperture(u64 address, u64 aperture) { return address >> 32 == aperture >> 32; }

}  // namespace warp::detail::run
