// The part of HIP's kernel language that the simulator implements. See docs/simulator.md.
#pragma once

#include <hip/hip_runtime_api.h>
#include <sim/execution.h>

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
#define __global__
#define __device__
#define __host__
#define __forceinline__ inline
#define __launch_bounds__(...)
// A host thread runs one block at a time. `extern __shared__` does not compile.
#define __shared__ static thread_local
#define HIP_DYNAMIC_SHARED(type, name) \
  auto* const name = static_cast<type*>(::warp::sim::detail::dynamic_shared_memory());
#define hipLaunchKernelGGL(...) static_cast<void>(::warp::sim::detail::launch(__VA_ARGS__))

inline thread_local dim3 threadIdx;
inline thread_local dim3 blockIdx;
inline thread_local dim3 blockDim;
inline thread_local dim3 gridDim;
inline thread_local int warpSize;

#define WARPSAFE_DETAIL_SITE \
  ::warp::sim::detail::call_site site = ::warp::sim::detail::call_site::here()

inline void __syncthreads() { warp::sim::detail::barrier(); }

inline unsigned long long __ballot(int predicate, WARPSAFE_DETAIL_SITE) {
  return warp::sim::detail::ballot(predicate != 0, site);
}

template <class T>
T __shfl(T value, int source, int width = warpSize, WARPSAFE_DETAIL_SITE) {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= sizeof(std::uint64_t));
  const int group_start = warp::sim::detail::lane() & ~(width - 1);
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  bits = warp::sim::detail::shuffle(bits, group_start + (source & (width - 1)), site);
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// A lane whose partner lies in a later group keeps its own value.
template <class T>
T __shfl_xor(T value, int lane_bits, int width = warpSize, WARPSAFE_DETAIL_SITE) {
  const int self = warp::sim::detail::lane();
  const int partner = self ^ lane_bits;
  const int group_end = (self + width) & ~(width - 1);
  return __shfl(value, partner < group_end ? partner : self, warpSize, site);
}

#undef WARPSAFE_DETAIL_SITE
// NOLINTEND(bugprone-reserved-identifier)
