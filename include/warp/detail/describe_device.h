// A device as its runtime reports it. Apart from the table, because the run probe comes first.
#pragma once

#include <warp/runtime.h>

#include <algorithm>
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
  std::int64_t max_grid_z = 0;
  int max_block_z = 0;
  /// What a block may have in all when some of it is dynamic.
  std::int64_t shared_memory_with_opt_in = 0;
  std::int64_t shared_memory_per_unit = 0;
  /// What the runtime takes of a compute unit's shared memory for each resident block.
  std::int64_t shared_memory_reserved = 0;
  int max_cluster_blocks = 1;
};

namespace detail {

constexpr int max_devices = 128;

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
  constexpr int portable_cluster_blocks = 8;  // CUDA's programming guide, "Thread Block Clusters".
  result.max_cluster_blocks = properties.clusterLaunch != 0 ? portable_cluster_blocks : 1;
  result.shared_memory_reserved = static_cast<std::int64_t>(properties.reservedSharedMemPerBlock);
#else
  std::snprintf(result.architecture, sizeof result.architecture, "%s", properties.gcnArchName);
#endif
  result.lanes = properties.warpSize;
  result.compute_units = properties.multiProcessorCount;
  result.max_threads_per_block = properties.maxThreadsPerBlock;
  result.shared_memory_per_block = static_cast<std::int64_t>(properties.sharedMemPerBlock);
  result.max_grid_x = properties.maxGridSize[0];
  result.max_grid_y = properties.maxGridSize[1];
  result.max_grid_z = properties.maxGridSize[2];
  result.max_block_z = properties.maxThreadsDim[2];
  // AMD needs no opting in, and some versions of HIP leave these two at zero.
  result.shared_memory_with_opt_in = static_cast<std::int64_t>(
      std::max(properties.sharedMemPerBlock, properties.sharedMemPerBlockOptin));
  result.shared_memory_per_unit = static_cast<std::int64_t>(
      std::max(properties.sharedMemPerBlock, properties.sharedMemPerMultiprocessor));
  return {};
}

}  // namespace detail
}  // namespace warp
