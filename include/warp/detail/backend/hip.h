#pragma once

#include <hip/hip_runtime.h>
#include <warp/backend.h>
#include <warp/detail/packet.h>

#include <cstdint>

#define WARPSAFE_DETAIL_IN_PLACE

namespace warp::detail {

// AMD's lanes run in lockstep, so these need not be told how many arrive together.

template <int Together = 0>
__device__ std::uint64_t ballot(bool predicate) {
#ifdef WARPSAFE_BACKEND_SIM
  if constexpr (Together != 0) {
    return warpsafe_sim::ballot_in_tile(Together, predicate ? 1 : 0);
  }
#endif
  return __ballot(predicate ? 1 : 0);
}

template <int /*Together*/ = 0>
__device__ std::uint32_t shuffle(std::uint32_t word, int source, int lanes) {
  return __shfl(word, source, lanes);
}

template <int /*Together*/ = 0>
__device__ std::uint32_t shuffle_xor(std::uint32_t word, int lane_bits, int lanes) {
  return __shfl_xor(word, lane_bits, lanes);
}

template <int /*Together*/>
__device__ std::uint32_t shuffle_up(std::uint32_t word, int distance, int lanes) {
  const auto own = static_cast<int>(threadIdx.x % lanes);
  return __shfl(word, own >= distance ? own - distance : own, lanes);
}

template <int /*Together*/>
__device__ std::uint32_t shuffle_down(std::uint32_t word, int distance, int lanes) {
  const auto own = static_cast<int>(threadIdx.x % lanes);
  return __shfl(word, own + distance < lanes ? own + distance : own, lanes);
}

__device__ inline void* dynamic_shared_memory() {
#ifdef WARPSAFE_BACKEND_SIM
  return sim::detail::dynamic_shared_memory();
#else
  extern __shared__ packet warpsafe_shared[];
  return warpsafe_shared;
#endif
}

/// HIP starts no kernel before the previous one has ended.
__device__ inline void await_previous_kernel() {}

__device__ inline void trap() { __builtin_trap(); }

}  // namespace warp::detail
