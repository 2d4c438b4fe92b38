#pragma once

#include <hip/hip_runtime_api.h>

namespace warp::sim::detail {

int lanes_of(int ordinal);

/// Host threads that run one grid.
int worker_count();

/// Keeps a failure for hipGetLastError, and returns it.
hipError_t remember(hipError_t error);

}  // namespace warp::sim::detail
