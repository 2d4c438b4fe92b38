#pragma once

#include <hip/hip_runtime.h>
#include <warp/backend.h>
#include <warp/detail/packet.h>

#include <cstdint>

namespace warp::detail {

__device__ inline std::uint64_t ballot(bool predicate) { return __ballot(predicate ? 1 : 0); }

__device__ inline std::uint32_t shuffle(std::uint32_t word, int source, int lanes) {
  return __shfl(word, source, lanes);
}

__device__ inline std::uint32_t shuffle_xor(std::uint32_t word, int lane_bits, int lanes) {
  return __shfl_xor(word, lane_bits, lanes);
}

__device__ inline void* dynamic_shared_memory() {
  HIP_DYNAMIC_SHARED(packet, warpsafe_shared)
  return warpsafe_shared;
}

__device__ inline void trap() { __builtin_trap(); }

}  // namespace warp::detail
