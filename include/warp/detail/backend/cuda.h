#pragma once

#include <cuda_runtime.h>
#include <warp/detail/packet.h>

#include <cstdint>
#include <limits>

/// The first architecture, as in sm_90, with clusters and dependent launch.
#define WARPSAFE_DETAIL_FIRST_WITH_CLUSTERS 90

/// Lets a kernel take its argument's address without copying the argument.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define WARPSAFE_DETAIL_IN_PLACE
#else
#define WARPSAFE_DETAIL_IN_PLACE __grid_constant__
#endif

namespace warp::detail {

constexpr unsigned every_lane = 0xffffffffU;
constexpr int mask_bits = std::numeric_limits<unsigned>::digits;

/// The lanes that an intrinsic waits for: the `Together` neighbours that include this one.
template <int Together>
__device__ unsigned members() {
  if constexpr (Together >= mask_bits) {
    return every_lane;
  } else {
    return ((1U << Together) - 1) << (threadIdx.x & (mask_bits - Together));
  }
}

template <int Together = mask_bits>
__device__ std::uint64_t ballot(bool predicate) {
  return __ballot_sync(members<Together>(), predicate);
}

template <int Together = mask_bits>
__device__ std::uint32_t shuffle(std::uint32_t word, int source, int lanes) {
  return __shfl_sync(members<Together>(), word, source, lanes);
}

template <int Together = mask_bits>
__device__ std::uint32_t shuffle_xor(std::uint32_t word, int lane_bits, int lanes) {
  return __shfl_xor_sync(members<Together>(), word, lane_bits, lanes);
}

template <int Together>
__device__ std::uint32_t shuffle_up(std::uint32_t word, int distance, int lanes) {
  return __shfl_up_sync(members<Together>(), word, distance, lanes);
}

template <int Together>
__device__ std::uint32_t shuffle_down(std::uint32_t word, int distance, int lanes) {
  return __shfl_down_sync(members<Together>(), word, distance, lanes);
}

__device__ inline void* dynamic_shared_memory() {
  extern __shared__ packet warpsafe_shared[];
  return warpsafe_shared;
}

__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 10 * WARPSAFE_DETAIL_FIRST_WITH_CLUSTERS
  asm volatile("griddepcontrol.launch_dependents;\n\tgriddepcontrol.wait;" ::: "memory");
#endif
}

__device__ inline void trap() { __trap(); }

}  // namespace warp::detail
