// A device as its runtime reports it. Apart from the table, because the run probe comes first.
#pragma once

#include <warp/runtime.h>

#include <cstdint>
#include <cstdio>

namespace warp {

struct device {
  int ordinal;
  char name[256];
  char architecture[256];  ///< Such as sm_90, gfx942:sramecc+:xnack- or sim64.
  int lanes;
  int compute_units;
  int max_threads_per_block;
  std::int64_t shared_memory_per_block;
  std::int64_t max_grid_x;
  std::int64_t max_grid_y;
};

namespace detail {

inline status describe_device(int ordinal, device& result) {
#ifdef WARPSAFE_BACKEND_CUDA
  cudaDeviceProp properties{};
#else
  hipDeviceProp_t properties{};
#endif
  WARPSAFE_TRY(to_status(WARPSAFE_GPU(GetDeviceProperties)(&properties, ordinal),
                         "reading the device's properties"));
  result.ordinal = ordinal;
  std::snprintf(result.name, sizeof result.name, "%s", properties.name);
#ifdef WARPSAFE_BACKEND_CUDA
  std::snprintf(result.architecture, sizeof result.architecture, "sm_%d%d", properties.major,
                properties.minor);
#else
  std::snprintf(result.architecture, sizeof result.architecture, "%s", properties.gcnArchName);
#endif
  result.lanes = properties.warpSize;
  result.compute_units = properties.multiProcessorCount;
  result.max_threads_per_block = properties.maxThreadsPerBlock;
  result.shared_memory_per_block = static_cast<std::int64_t>(properties.sharedMemPerBlock);
  result.max_grid_x = properties.maxGridSize[0];
  result.max_grid_y = properties.maxGridSize[1];
  return {};
}

}  // namespace detail
}  // namespace warp
