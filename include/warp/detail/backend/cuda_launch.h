#pragma once

#include <cuda_runtime.h>
#include <warp/detail/backend/cuda.h>
#include <warp/detail/describe_device.h>
#include <warp/launch_options.h>

#include <atomic>
#include <cstdint>

namespace warp::detail {

constexpr std::int64_t max_threads_in_grid_x = INT64_MAX;  // CUDA limits only the blocks.

/// What the driver loaded of a kernel for one device.
struct loaded_kernel {
  int architecture;  ///< As in sm_90. It may be older than the device.
  int static_shared_bytes;
};

/// Asks the runtime once for each device.
template <auto Kernel>
cudaError_t describe_kernel(const device& current, loaded_kernel& result) {
  static std::atomic<std::uint64_t> cached[max_devices];
  std::uint64_t both = cached[current.ordinal].load(std::memory_order_relaxed);
  if (both == 0) {
    cudaFuncAttributes attributes{};
    if (const cudaError_t error = cudaFuncGetAttributes(&attributes, Kernel);
        error != cudaSuccess) {
      return error;
    }
    both = std::uint64_t{attributes.sharedSizeBytes} << 32 |
           static_cast<unsigned>(attributes.ptxVersion);
    cached[current.ordinal].store(both, std::memory_order_relaxed);
  }
  result = {static_cast<int>(both & UINT32_MAX), static_cast<int>(both >> 32)};
  return cudaSuccess;
}

/// Always all that there is, so that two host threads cannot lower each other's limit.
template <auto Kernel>
cudaError_t allow_shared_memory(const device& current) {
  loaded_kernel loaded{};
  if (const cudaError_t error = describe_kernel<Kernel>(current, loaded); error != cudaSuccess) {
    return error;
  }
  return cudaFuncSetAttribute(
      Kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
      static_cast<int>(current.shared_memory_with_opt_in) - loaded.static_shared_bytes);
}

/// `attributes` must outlive the result.
inline cudaLaunchConfig_t launch_config(dim3 grid, dim3 block, cudaStream_t stream,
                                        const launch_options& options,
                                        cudaLaunchAttribute (&attributes)[2]) {
  unsigned count = 0;
  if (options.cluster_blocks > 1) {
    attributes[count].id = cudaLaunchAttributeClusterDimension;
    attributes[count++].val.clusterDim = {static_cast<unsigned>(options.cluster_blocks), 1, 1};
  }
  if (options.dependent) {
    attributes[count].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[count++].val.programmaticStreamSerializationAllowed = 1;
  }
  const auto shared_bytes = static_cast<std::size_t>(options.dynamic_shared_bytes);
  return {grid, block, shared_bytes, stream, attributes, count};
}

/// Returns this launch's own error, and leaves an earlier call's for its owner to find.
template <class Argument>
cudaError_t launch_kernel(void (*kernel)(Argument), dim3 grid, dim3 block, cudaStream_t stream,
                          Argument argument, const launch_options& options = {}) {
  cudaLaunchAttribute attributes[2] = {};
  const cudaLaunchConfig_t config = launch_config(grid, block, stream, options, attributes);
  void* arguments[] = {&argument};
  return cudaLaunchKernelExC(&config, reinterpret_cast<const void*>(kernel), arguments);
}

/// The same, less the options that the kernel's code cannot honour.
template <auto Kernel, class Argument>
cudaError_t launch_with(dim3 grid, dim3 block, cudaStream_t stream, launch_options options,
                        const device& current, const Argument& argument) {
  if (options.dependent) {
    loaded_kernel loaded{};
    if (const cudaError_t error = describe_kernel<Kernel>(current, loaded); error != cudaSuccess) {
      return error;
    }
    // Older code has no instruction to wait with, even on a newer card.
    options.dependent = loaded.architecture >= WARPSAFE_DETAIL_FIRST_WITH_CLUSTERS;
  }
  return launch_kernel(Kernel, grid, block, stream, argument, options);
}

template <auto Kernel>
cudaError_t count_resident_blocks(dim3 block, launch_options options, const device& current,
                                  int& count) {
  cudaError_t error = cudaSuccess;
  if (options.cluster_blocks > 1) {
    options.dependent = false;
    cudaLaunchAttribute attributes[2] = {};
    const cudaLaunchConfig_t config =
        launch_config(dim3(options.cluster_blocks), block, nullptr, options, attributes);
    error = cudaOccupancyMaxActiveClusters(&count, Kernel, &config);
    count *= options.cluster_blocks;
  } else {
    error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
        &count, Kernel, static_cast<int>(block.x * block.y * block.z),
        options.dynamic_shared_bytes);
    count *= current.compute_units;
  }
  return error;
}

/// These stand for a stream of whichever device is current.
inline bool is_default_stream(cudaStream_t stream) {
  return stream == nullptr || stream == cudaStreamLegacy || stream == cudaStreamPerThread;
}

/// Both the toolkit and the driver must have the query. A toolkit of 12.8 runs on older drivers.
constexpr bool can_ask_for_stream_device(int toolkit_version, int driver_version) {
  constexpr int first_version = 12080;
  return toolkit_version >= first_version && driver_version >= first_version;
}

inline cudaError_t stream_device([[maybe_unused]] cudaStream_t stream, int* ordinal) {
#if CUDART_VERSION >= 12080
  static const bool can_ask = [] {
    int driver = 0;
    return cudaDriverGetVersion(&driver) == cudaSuccess &&
           can_ask_for_stream_device(CUDART_VERSION, driver);
  }();
  if (can_ask) {
    return cudaStreamGetDevice(stream, ordinal);
  }
#endif
  return cudaGetDevice(ordinal);  // The launch itself then refuses a foreign stream.
}

}  // namespace warp::detail
