// CUDA's kernel language, as it behaves once it is ported to HIP. See docs/simulator.md.
#pragma once

#include <cuda_runtime_api.h>
#include <hip/hip_runtime.h>

#include <type_traits>

/// CUDA's masks have 32 bits. At 64 lanes the simulator reports the lanes that they leave out.
template <class Mask>
struct warp::sim::detail::is_sync_mask<
    Mask, std::enable_if_t<std::is_integral_v<Mask> && sizeof(Mask) == 4>> : std::true_type {};

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
template <class Word, class = std::enable_if_t<std::is_integral_v<Word> && sizeof(Word) == 4>>
Word __dp4a(Word a, Word b, warp::sim::detail::same<Word> sum) {
  using byte = std::conditional_t<std::is_signed_v<Word>, signed char, unsigned char>;
  for (int shift = 0; shift < 32; shift += 8) {
    const Word product = static_cast<byte>(a >> shift) * static_cast<byte>(b >> shift);
    sum = warp::sim::detail::wrapping_sum(sum, product);
  }
  return sum;
}

inline void __nanosleep(unsigned /*at_most*/) { warp::sim::detail::converge(); }
// NOLINTEND(bugprone-reserved-identifier)
