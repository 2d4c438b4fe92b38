#pragma once

#include <cuda_runtime.h>
#include <warp/detail/packet.h>

#include <cstddef>
#include <cstdint>

namespace warp::detail {

constexpr unsigned every_lane = 0xffffffffU;
constexpr std::int64_t max_threads_in_grid_x = INT64_MAX;  // CUDA limits only the blocks.

__device__ inline std::uint64_t ballot(bool predicate) {
  return __ballot_sync(every_lane, predicate);
}

__device__ inline std::uint32_t shuffle(std::uint32_t word, int source, int lanes) {
  return __shfl_sync(every_lane, word, source, lanes);
}

__device__ inline std::uint32_t shuffle_xor(std::uint32_t word, int lane_bits, int lanes) {
  return __shfl_xor_sync(every_lane, word, lane_bits, lanes);
}

__device__ inline std::uint32_t extract_byte(std::uint32_t word, int index) {
  return __byte_perm(word, 0, 0x4440 + index);  // Selector 4 is a zero byte.
}

/// Reads data that no thread writes or reads again, without displacing the L1 cache's contents.
__device__ inline packet load_once(const packet* address) {
  packet result;
  asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(result.words[0]), "=r"(result.words[1]), "=r"(result.words[2]),
                 "=r"(result.words[3])
               : "l"(address));
  return result;
}

__device__ inline void* dynamic_shared_memory() {
  extern __shared__ packet warpsafe_shared[];
  return warpsafe_shared;
}

__device__ inline void trap() { __trap(); }

/// Returns this launch's own error, and leaves an earlier call's for its owner to find.
template <class Argument>
cudaError_t launch_kernel(void (*kernel)(Argument), dim3 grid, dim3 block, std::size_t shared_bytes,
                          cudaStream_t stream, Argument argument) {
  void* arguments[] = {&argument};
  return cudaLaunchKernel(reinterpret_cast<const void*>(kernel), grid, block, arguments,
                          shared_bytes, stream);
}

inline cudaError_t stream_device([[maybe_unused]] cudaStream_t stream, int* ordinal) {
#if CUDART_VERSION >= 12080
  return cudaStreamGetDevice(stream, ordinal);
#else
  return cudaGetDevice(ordinal);  // No query exists; the launch itself refuses a foreign stream.
#endif
}

}  // namespace warp::detail
