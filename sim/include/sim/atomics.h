// Atomics and fences. Blocks run on several host threads, so these are real.
// They are templates, so that a project's own overload for a missing type is preferred.
#pragma once

#include <sim/bit_cast.h>
#include <sim/collectives.h>

#include <cstdint>
#include <type_traits>

namespace warpsafe_sim {

template <class T, class Update>
T update_atomically(T* address, Update update) {
  static_assert(sizeof(T) == 2 || sizeof(T) == 4 || sizeof(T) == 8,
                "warpsafe: atomics act on 16, 32 or 64 bits");
  using word = std::conditional_t<sizeof(T) == 2, std::uint16_t,
                                  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
  auto* const target = reinterpret_cast<word*>(address);
  word before = __atomic_load_n(target, __ATOMIC_SEQ_CST);
  word after = 0;
  do {
    after = bits_as<word>(static_cast<T>(update(bits_as<T>(before))));
  } while (!__atomic_compare_exchange_n(target, &before, after, false, __ATOMIC_SEQ_CST,
                                        __ATOMIC_SEQ_CST));
  return bits_as<T>(before);
}

template <class T>
bool same_bits(T a, T b) {
  return bits_as<std::uint64_t>(a) == bits_as<std::uint64_t>(b);
}

}  // namespace warpsafe_sim

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the names are HIP's.
#define WARPSAFE_SIM_ATOMIC(name, result, ...)                                              \
  template <class T>                                                                        \
  T name(T* address, __VA_ARGS__) {                                                         \
    namespace sim = ::warpsafe_sim;                                                         \
    return sim::update_atomically(address, [&]([[maybe_unused]] T old) { return result; }); \
  }
#define WARPSAFE_SIM_SCOPES(name, ...)   \
  WARPSAFE_SIM_ATOMIC(name, __VA_ARGS__) \
  WARPSAFE_SIM_ATOMIC(name##_system, __VA_ARGS__)
#define WARPSAFE_SIM_VALUE ::warpsafe_sim::same<T> value

// clang-format off
WARPSAFE_SIM_SCOPES(atomicAdd, sim::wrapping(old) + value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicSub, sim::wrapping(old) - value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicExch, value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicMin, value < old || old != old ? value : old, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicMax, old < value || old != old ? value : old, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicAnd, old & value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicOr, old | value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicXor, old ^ value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_ATOMIC(atomicInc, old >= value ? 0 : old + 1, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_ATOMIC(atomicDec, old == 0 || old > value ? value : old - 1, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicCAS, sim::same_bits(old, expected) ? value : old,
                       ::warpsafe_sim::same<T> expected, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_ATOMIC(unsafeAtomicAdd, old + value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_ATOMIC(safeAtomicAdd, old + value, WARPSAFE_SIM_VALUE)

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
// clang-format on
inline void __threadfence_system() { __threadfence(); }

/// Code for lanes in lockstep uses this where CUDA has __syncwarp.
inline void __threadfence_block() { warpsafe_sim::converge(); }

// A CPU has no use for cache hints.
#define WARPSAFE_SIM_LOAD(name) \
  template <class T>            \
  T name(const T* address) {    \
    return *address;            \
  }
WARPSAFE_SIM_LOAD(__ldg)
WARPSAFE_SIM_LOAD(__ldca)
WARPSAFE_SIM_LOAD(__ldcg)
WARPSAFE_SIM_LOAD(__ldcs)

#undef WARPSAFE_SIM_LOAD
#undef WARPSAFE_SIM_VALUE
#undef WARPSAFE_SIM_SCOPES
#undef WARPSAFE_SIM_ATOMIC
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
