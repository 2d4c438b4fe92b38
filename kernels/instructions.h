// Single instructions that the portable kernels ask for by name.
#pragma once

#include <warp/detail/intrinsics.h>
#include <warp/dtype.h>

#include <cstdint>
#include <type_traits>

namespace warp::detail {

/// base + the word's byte `index` times `factor`, which is under 256. A dot product does it at
/// once.
__device__ inline std::uint32_t scale_byte(std::uint32_t word, int index, std::uint32_t factor,
                                           std::uint32_t base) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  return __dp4a(word, factor << 8 * index, base);
#elif defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_udot4)
  return __builtin_amdgcn_udot4(word, factor << 8 * index, base, false);
#else
  return base + (word >> 8 * index & 0xffU) * factor;
#endif
}

/// sum + a.low b.low + a.high b.high in fp32, for words of two T. A target without the
/// instruction must not get here.
template <class T>
__device__ float add_pair_product([[maybe_unused]] std::uint32_t a,
                                  [[maybe_unused]] std::uint32_t b, float sum) {
#if defined(__HIP_DEVICE_COMPILE__) && __has_builtin(__builtin_amdgcn_fdot2_f32_bf16)
  if constexpr (std::is_same_v<T, fp16>) {
    using pair = _Float16 __attribute__((ext_vector_type(2)));
    return __builtin_amdgcn_fdot2(bit_cast<pair>(a), bit_cast<pair>(b), sum, false);
  } else {
    using pair = short __attribute__((ext_vector_type(2)));
    return __builtin_amdgcn_fdot2_f32_bf16(bit_cast<pair>(a), bit_cast<pair>(b), sum, false);
  }
#else
  trap();
  return sum;
#endif
}

/// Two values rounded to T, the first in the low half.
template <class T>
__device__ std::uint32_t round_pair(float first, float second) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  std::uint32_t bits;
  // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read the assembly.
  if constexpr (std::is_same_v<T, fp16>) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(second), "f"(first));
  } else {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(second), "f"(first));
  }
  return bits;
#else
  return T(first).bits | std::uint32_t{T(second).bits} << 16;
#endif
}

#ifdef WARPSAFE_BACKEND_CUDA

__device__ inline std::uint32_t extract_byte(std::uint32_t word, int index) {
  return __byte_perm(word, 0, 0x4440 + index);  // Selector 4 is a zero byte.
}

__device__ inline void settle(float& /*first*/, float& /*second*/) {}

/// Starts bringing a line that branches would otherwise make a lane wait for, load after load.
__device__ inline void prefetch(const void* address) {
  asm volatile("prefetch.global.L1 [%0];" ::"l"(address));
}

/// Reads data that no thread writes or reads again, without displacing the L1 cache's contents.
__device__ inline packet load_once(const packet* address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
  return *address;
#else
  packet result;
  asm volatile("ld.global.nc.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
               : "=r"(result.words[0]), "=r"(result.words[1]), "=r"(result.words[2]),
                 "=r"(result.words[3])
               : "l"(address));
  return result;
#endif
}

/// The low half is all ones if bit 2 `index` is set, and the high half if the next is. Of 8 bits.
__device__ inline std::uint32_t halves_from_bits(std::uint32_t bits, int index) {
  // The products put bits 0 to 3 and 4 to 7 at the tops of bytes, which selector 8 spreads.
  const std::uint32_t tops = (bits >> index / 2 * 4 & 0xfU) * 0x10204080U;
  std::uint32_t result;
  asm("prmt.b32 %0, %1, 0, %2;" : "=r"(result) : "r"(tops), "r"(0x9988 + index % 2 * 0x2222));
  return result;
}

#else

/// The low half is all ones if bit 2 `index` is set, and the high half if the next is. Of 8 bits.
__device__ inline std::uint32_t halves_from_bits(std::uint32_t bits, int index) {
  return ((bits | bits << 15) >> 2 * index & 0x10001U) * 0xffffU;
}

#ifdef __HIP_DEVICE_COMPILE__

/// A shift and a mask would be merged with the caller's own, and end as two instructions.
__device__ inline std::uint32_t extract_byte(std::uint32_t word, int index) {
  return __builtin_amdgcn_perm(0, word, 0x0c0c0c00 + index);  // Selector 12 is a zero byte.
}

/// Has two sums computed by this point. Left alone, AMD's compiler does all of a loop's loads
/// before its arithmetic, until the registers run out. As a pair, they get CDNA's packed FMA.
__device__ inline void settle(float& first, float& second) {
  float __attribute__((ext_vector_type(2))) pair = {first, second};
  asm volatile("" : "+v"(pair)::"memory");
  first = pair.x;
  second = pair.y;
}

/// Words that were loaded apart then cost one wait, where each would have its own.
__device__ inline void await_together(packet& loaded) {
  auto& [a, b, c, d] = loaded.words;
  asm("" : "+v"(a), "+v"(b), "+v"(c), "+v"(d));
}

#else

__device__ inline void await_together(packet& /*loaded*/) {}

__device__ inline std::uint32_t extract_byte(std::uint32_t word, int index) {
  return word >> 8 * index & 0xffU;
}

__device__ inline void settle(float& /*first*/, float& /*second*/) {}

#endif

__device__ inline void prefetch(const void* /*address*/) {}

/// Reads data that no thread writes or reads again.
__device__ inline packet load_once(const packet* address) { return *address; }

#endif

}  // namespace warp::detail
