#pragma once

#include <memory>

#include "run/machine/kernel.h"

namespace warp::detail::run {

/// The loaded kernel whose descriptor is at this address, or null. It keeps its code alive.
std::shared_ptr<const kernel> kernel_at(u64 descriptor);

}  // namespace warp::detail::run
