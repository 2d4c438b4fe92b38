// The instructions of sm_80 and later that NVIDIA's own kernels are built from.
#pragma once

#include <warp/detail/intrinsics.h>
#include <warp/detail/packet.h>
#include <warp/matrix_core.h>

#include <cstdint>

namespace warp::detail::ptx {

/// PTX defines the fragments of mma over this many lanes.
constexpr int fragment_lanes = 32;

/// Whether the pass being compiled has these instructions, and mma_sync.
template <class T>
constexpr bool is_available = matrix_core<T, fragment_lanes>::is_native;

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Starts copying one packet to shared memory, past the registers and the L1 cache. It is read
/// once, so the L2 cache may drop it first.
__device__ inline void copy_async(std::uint32_t to, const void* from) {
  std::uint64_t policy;
  asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(policy));
  asm volatile("cp.async.cg.shared.global.L2::cache_hint [%0], [%1], 16, %2;" ::"r"(to), "l"(from),
               "l"(policy)
               : "memory");
}

/// The same for one value that other blocks read too.
__device__ inline void copy_async(float& to, const float* from) {
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(shared_address(&to)), "l"(from)
               : "memory");
}

__device__ inline void end_group_of_copies() {
  asm volatile("cp.async.commit_group;" ::: "memory");
}

/// Waits for this thread's groups of copies, except the latest `Pending`.
template <int Pending>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

/// Hides how a value was computed. ptxas would compute it again in every step, to save a register.
__device__ inline unsigned keep(unsigned value) { return __shfl_xor_sync(every_lane, value, 0); }

/// The L2 cache is coherent, so this is harmless while an earlier kernel still writes there.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace warp::detail::ptx
