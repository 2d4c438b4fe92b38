// The instructions of sm_80 and later that the tensor-core GEMV is built from.
#pragma once

#include <warp/detail/packet.h>
#include <warp/dtype.h>

#include <cstdint>
#include <type_traits>

// The first architectures, as in sm_80, that have these instructions and dependent launch.
#define WARPSAFE_DETAIL_FIRST_WITH_MMA 80
#define WARPSAFE_DETAIL_FIRST_WITH_OVERLAP 90

namespace warp::detail::ptx {

/// PTX defines the fragments of mma and ldmatrix over this many lanes.
constexpr int fragment_lanes = 32;

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

/// Starts copying one packet to shared memory, past the registers and the L1 cache.
__device__ inline void copy_async(std::uint32_t to, const void* from) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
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

/// c (16 x 8, fp32) += a (16 x 16) b (16 x 8).
template <class T>
__device__ void multiply_add(const packet& a, std::uint32_t b0, std::uint32_t b1, float (&c)[4]) {
#define WARPSAFE_DETAIL_MMA(type)                                            \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])                       \
      : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b0), "r"(b1))
  if constexpr (std::is_same_v<T, fp16>) {  // NOLINT(bugprone-branch-clone): it cannot read asm.
    WARPSAFE_DETAIL_MMA("f16");
  } else {
    WARPSAFE_DETAIL_MMA("bf16");
  }
#undef WARPSAFE_DETAIL_MMA
}

/// The L2 cache is coherent, so this is harmless while an earlier kernel still writes there.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// Lets the next kernel start if it was launched as a dependent, then waits for the previous one.
__device__ inline void await_previous_kernel() {
#if __CUDA_ARCH__ >= 10 * WARPSAFE_DETAIL_FIRST_WITH_OVERLAP
  asm volatile("griddepcontrol.launch_dependents;\n\tgriddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace warp::detail::ptx
