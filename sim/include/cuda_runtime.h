// CUDA's kernel language, as it behaves once it is ported to HIP. See docs/simulator.md.
#pragma once

#include <cuda_runtime_api.h>
#include <hip/hip_runtime.h>

#include <type_traits>

template <class T>
struct warpsafe_sim::follows_cuda<T, std::void_t<T>> : std::true_type {};

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
template <class Word, class = std::enable_if_t<std::is_integral_v<Word> && sizeof(Word) == 4>>
Word __dp4a(Word a, Word b, warpsafe_sim::same<Word> sum) {
  using byte = std::conditional_t<std::is_signed_v<Word>, signed char, unsigned char>;
  for (int shift = 0; shift < 32; shift += 8) {
    const Word product = static_cast<byte>(a >> shift) * static_cast<byte>(b >> shift);
    sum = warpsafe_sim::wrapping(sum) + product;
  }
  return sum;
}

WARPSAFE_SIM_FORM(unsigned, umin, min(x, y), unsigned x, unsigned y)
WARPSAFE_SIM_FORM(unsigned, umax, max(x, y), unsigned x, unsigned y)

#define WARPSAFE_SIM_SCOPED(name, scope)        \
  template <class T, class... Values>           \
  T name##scope(T* address, Values... values) { \
    return name(address, values...);            \
  }
// clang-format off
WARPSAFE_SIM_SCOPED(atomicAdd, _block) WARPSAFE_SIM_SCOPED(atomicSub, _block)
WARPSAFE_SIM_SCOPED(atomicMin, _block) WARPSAFE_SIM_SCOPED(atomicMax, _block)
WARPSAFE_SIM_SCOPED(atomicAnd, _block) WARPSAFE_SIM_SCOPED(atomicOr, _block)
WARPSAFE_SIM_SCOPED(atomicXor, _block) WARPSAFE_SIM_SCOPED(atomicExch, _block)
WARPSAFE_SIM_SCOPED(atomicInc, _block) WARPSAFE_SIM_SCOPED(atomicDec, _block)
WARPSAFE_SIM_SCOPED(atomicInc, _system) WARPSAFE_SIM_SCOPED(atomicDec, _system)
WARPSAFE_SIM_SCOPED(atomicCAS, _block)
#undef WARPSAFE_SIM_SCOPED
template <class T> T __ldca(const T* address) { return *address; }
template <class T> T __ldcg(const T* address) { return *address; }
template <class T> T __ldcs(const T* address) { return *address; }

inline void __trap(warpsafe_sim::call_site site = warpsafe_sim::call_site::here()) {
  warpsafe_sim::trap(site);
}
// clang-format on

inline void __nanosleep(unsigned /*at_most*/) { warpsafe_sim::converge(); }
// NOLINTEND(bugprone-reserved-identifier)
