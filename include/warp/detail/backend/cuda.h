#pragma once

#include <cuda_runtime.h>
#include <warp/detail/packet.h>

#include <cstdint>

namespace warp::detail {

constexpr unsigned every_lane = 0xffffffffU;

__device__ inline std::uint64_t ballot(bool predicate) {
  return __ballot_sync(every_lane, predicate);
}

__device__ inline std::uint32_t shuffle(std::uint32_t word, int source, int lanes) {
  return __shfl_sync(every_lane, word, source, lanes);
}

__device__ inline std::uint32_t shuffle_xor(std::uint32_t word, int lane_bits, int lanes) {
  return __shfl_xor_sync(every_lane, word, lane_bits, lanes);
}

__device__ inline void* dynamic_shared_memory() {
  extern __shared__ packet warpsafe_shared[];
  return warpsafe_shared;
}

__device__ inline void trap() { __trap(); }

}  // namespace warp::detail
