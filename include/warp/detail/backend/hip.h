#pragma once

#include <hip/hip_runtime.h>
#include <warp/backend.h>
#include <warp/detail/packet.h>

#include <cstddef>
#include <cstdint>

namespace warp::detail {

/// hip_runtime_api.h: gridDim.x * blockDim.x stays below 2^32.
constexpr std::int64_t max_threads_in_grid_x = UINT32_MAX;

__device__ inline std::uint64_t ballot(bool predicate) { return __ballot(predicate ? 1 : 0); }

__device__ inline std::uint32_t shuffle(std::uint32_t word, int source, int lanes) {
  return __shfl(word, source, lanes);
}

__device__ inline std::uint32_t shuffle_xor(std::uint32_t word, int lane_bits, int lanes) {
  return __shfl_xor(word, lane_bits, lanes);
}

__device__ inline std::uint32_t extract_byte(std::uint32_t word, int index) {
  return word >> 8 * index & 0xffU;
}

/// Reads data that no thread writes or reads again.
__device__ inline packet load_once(const packet* address) { return *address; }

__device__ inline void* dynamic_shared_memory() {
  HIP_DYNAMIC_SHARED(packet, warpsafe_shared)
  return warpsafe_shared;
}

__device__ inline void trap() { __builtin_trap(); }

/// Returns this launch's own error, and leaves an earlier call's for its owner to find.
template <class Argument>
hipError_t launch_kernel(void (*kernel)(Argument), dim3 grid, dim3 block, std::size_t shared_bytes,
                         hipStream_t stream, Argument argument) {
#ifdef WARPSAFE_BACKEND_SIM
  return sim::detail::launch(kernel, grid, block, shared_bytes, stream, argument);
#else
  void* arguments[] = {&argument};
  return hipLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, arguments,
                         shared_bytes, stream);
#endif
}

inline hipError_t stream_device(hipStream_t stream, int* ordinal) {
  return hipStreamGetDevice(stream, ordinal);
}

}  // namespace warp::detail
