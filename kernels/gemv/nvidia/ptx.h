// The instructions of sm_80 and later that NVIDIA's own kernels are built from.
#pragma once

#include <warp/detail/packet.h>

#include <cstdint>

namespace warp::detail::ptx {

/// PTX defines the fragments of mma and ldmatrix over this many lanes.
constexpr int fragment_lanes = 32;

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

__device__ inline void wait_for_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

/// Each lane names one packet. Word i of lane l is word l % 4 of lane 8 i + l / 4's packet.
__device__ inline packet load_matrices(std::uint32_t address) {
  packet result;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(result.words[0]), "=r"(result.words[1]), "=r"(result.words[2]),
                 "=r"(result.words[3])
               : "r"(address)
               : "memory");
  return result;
}

/// The L2 cache is coherent, so this is harmless while an earlier kernel still writes there.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace warp::detail::ptx
