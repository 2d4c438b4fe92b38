#pragma once

#include <hip/hip_runtime.h>
#include <warp/backend.h>

#include <cstdint>

namespace warp::detail {

/// hip_runtime_api.h: gridDim.x * blockDim.x stays below 2^32.
constexpr std::int64_t max_threads_in_grid_x = UINT32_MAX;

/// Returns this launch's own error, and leaves an earlier call's for its owner to find.
template <class Argument>
hipError_t launch_kernel(void (*kernel)(Argument), dim3 grid, dim3 block, hipStream_t stream,
                         Argument argument) {
#ifdef WARPSAFE_BACKEND_SIM
  return sim::detail::launch(kernel, grid, block, 0, stream, argument);
#else
  void* arguments[] = {&argument};
  return hipLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, arguments, 0, stream);
#endif
}

inline hipError_t stream_device(hipStream_t stream, int* ordinal) {
  return hipStreamGetDevice(stream, ordinal);
}

}  // namespace warp::detail
