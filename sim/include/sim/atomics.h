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

template <class T, class... Types>
constexpr bool is_one_of = (std::is_same_v<T, Types> || ...);
template <class T>
constexpr bool is_word = is_one_of<T, int, unsigned, unsigned long, unsigned long long>;
template <class T, class... Others>
constexpr bool is_number = is_word<T> || is_one_of<T, float, double, Others...>;

}  // namespace warpsafe_sim

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the names are HIP's.
#define WARPSAFE_SIM_ATOMIC(name, rocm_has, result, ...)                                    \
  template <class T>                                                                        \
  T name(T* address, __VA_ARGS__) {                                                         \
    namespace sim = ::warpsafe_sim;                                                         \
    static_assert((rocm_has) || sim::follows_cuda<T>::value,                                \
                  "warpsafe: ROCm has no " #name                                            \
                  " for this type; use another type, or atomicCAS");                        \
    return sim::update_atomically(address, [&]([[maybe_unused]] T old) { return result; }); \
  }
#define WARPSAFE_SIM_SCOPES(name, ...)   \
  WARPSAFE_SIM_ATOMIC(name, __VA_ARGS__) \
  WARPSAFE_SIM_ATOMIC(name##_system, __VA_ARGS__)
#define WARPSAFE_SIM_VALUE ::warpsafe_sim::same<T> value

// clang-format off
WARPSAFE_SIM_SCOPES(atomicAdd, sim::is_number<T>, sim::wrapping(old) + value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicSub, sim::is_number<T>, sim::wrapping(old) - value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicExch, sim::is_number<T>, value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicMin, (sim::is_number<T, long long>),
                    value < old || old != old ? value : old, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicMax, (sim::is_number<T, long long>),
                    old < value || old != old ? value : old, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicAnd, sim::is_word<T>, old & value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicOr, sim::is_word<T>, old | value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicXor, sim::is_word<T>, old ^ value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_ATOMIC(atomicInc, (std::is_same_v<T, unsigned>),
                    old >= value ? 0 : old + 1, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_ATOMIC(atomicDec, (std::is_same_v<T, unsigned>),
                    old == 0 || old > value ? value : old - 1, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_SCOPES(atomicCAS, (sim::is_number<T, unsigned short>),
                    sim::same_bits(old, expected) ? value : old,
                    ::warpsafe_sim::same<T> expected, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_ATOMIC(unsafeAtomicAdd, !std::is_integral_v<T>, old + value, WARPSAFE_SIM_VALUE)
WARPSAFE_SIM_ATOMIC(safeAtomicAdd, std::is_floating_point_v<T>, old + value, WARPSAFE_SIM_VALUE)

inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
// clang-format on
inline void __threadfence_system() { __threadfence(); }

/// Code for lanes in lockstep uses this where CUDA has __syncwarp.
inline void __threadfence_block() { warpsafe_sim::converge(); }

// A CPU has no use for cache hints.
template <class T>
T __ldg(const T* address) {
  return *address;
}

#undef WARPSAFE_SIM_VALUE
#undef WARPSAFE_SIM_SCOPES
#undef WARPSAFE_SIM_ATOMIC
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
