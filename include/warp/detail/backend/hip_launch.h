#pragma once

#include <hip/hip_runtime.h>
#include <warp/backend.h>
#include <warp/detail/describe_device.h>
#include <warp/launch_options.h>

#include <cstdint>

namespace warp::detail {

/// hip_runtime_api.h: gridDim.x * blockDim.x stays below 2^32.
constexpr std::int64_t max_threads_in_grid_x = UINT32_MAX;

/// On AMD, a block may have all that there is without asking.
template <auto /*Kernel*/>
hipError_t allow_shared_memory(const device& /*current*/) {
  return hipSuccess;
}

/// Returns this launch's own error, and leaves an earlier call's for its owner to find.
template <class Argument>
hipError_t launch_kernel(void (*kernel)(Argument), dim3 grid, dim3 block, hipStream_t stream,
                         Argument argument, const launch_options& options = {}) {
  const auto shared_bytes = static_cast<std::size_t>(options.dynamic_shared_bytes);
#ifdef WARPSAFE_BACKEND_SIM
  return sim::detail::launch(kernel, grid, block, shared_bytes, stream, argument);
#else
  void* arguments[] = {&argument};
  return hipLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, arguments,
                         shared_bytes, stream);
#endif
}

template <auto Kernel, class Argument>
hipError_t launch_with(dim3 grid, dim3 block, hipStream_t stream, const launch_options& options,
                       const device& /*current*/, const Argument& argument) {
  return launch_kernel(Kernel, grid, block, stream, argument, options);
}

template <auto Kernel>
hipError_t count_resident_blocks(dim3 block, const launch_options& options, const device& current,
                                 int& count) {
  const hipError_t error = hipOccupancyMaxActiveBlocksPerMultiprocessor(
      &count, Kernel, static_cast<int>(block.x * block.y * block.z),
      static_cast<std::size_t>(options.dynamic_shared_bytes));
  count *= current.compute_units;
  return error;
}

/// These stand for a stream of whichever device is current. HIP's queries take hipStreamLegacy for
/// a pointer, and crash.
inline bool is_default_stream(hipStream_t stream) {
#ifdef hipStreamLegacy
  if (stream == hipStreamLegacy || stream == hipStreamPerThread) {
    return true;
  }
#endif
  return stream == nullptr;
}

inline hipError_t stream_device(hipStream_t stream, int* ordinal) {
  return hipStreamGetDevice(stream, ordinal);
}

}  // namespace warp::detail
