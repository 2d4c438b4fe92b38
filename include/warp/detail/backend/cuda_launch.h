#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace warp::detail {

constexpr std::int64_t max_threads_in_grid_x = INT64_MAX;  // CUDA limits only the blocks.

/// Returns this launch's own error, and leaves an earlier call's for its owner to find.
template <class Argument>
cudaError_t launch_kernel(void (*kernel)(Argument), dim3 grid, dim3 block, cudaStream_t stream,
                          Argument argument) {
  void* arguments[] = {&argument};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, arguments, 0, stream);
}

inline cudaError_t stream_device([[maybe_unused]] cudaStream_t stream, int* ordinal) {
#if CUDART_VERSION >= 12080
  return cudaStreamGetDevice(stream, ordinal);
#else
  return cudaGetDevice(ordinal);  // No query exists; the launch itself refuses a foreign stream.
#endif
}

}  // namespace warp::detail
