// Barriers, votes and shuffles. Which lane each shuffle reads follows HIP's amd_warp_functions.h,
// and what a mask must hold follows its amd_warp_sync_functions.h.
#pragma once

#include <sim/bit_cast.h>
#include <sim/execution.h>

#include <cstdint>
#include <type_traits>

namespace warpsafe_sim {

/// Made true by <cuda_runtime.h>, which admits the types that only CUDA's calls take.
template <class T, class = void>
struct follows_cuda : std::false_type {};

/// Made true for the other types by HIP_ENABLE_EXTRA_WARP_SYNC_TYPES.
template <class T, class = void>
struct is_reducible : std::bool_constant<std::is_integral_v<T> && sizeof(T) == 4> {};

template <class Mask>
request with_mask(Mask mask, call_site site) {
  // CUDA's masks have 32 bits. At 64 lanes the simulator reports the lanes that they leave out.
  static_assert(std::is_integral_v<Mask> &&
                    (sizeof mask == 8 || (sizeof mask == 4 && follows_cuda<Mask>::value)),
                "warpsafe: as in HIP, the mask must be a 64-bit integer; 32 bits would leave out "
                "lanes 32 to 63. Use __activemask() or a ballot, and __syncwarp() with no mask");
  const std::uint64_t wave = ~std::uint64_t{0} >> (max_lanes - warpSize);
  return {site, 0, -1, 0, true, static_cast<std::uint64_t>(mask) & wave};
}

struct tally {
  std::uint64_t members;
  std::uint64_t votes;
};

inline tally vote(request part, int predicate) {
  part.value = predicate != 0 ? 1 : 0;
  const exchange& wave = collective(part);
  return {wave.active & part.mask, wave.votes & part.mask};
}

/// A ballot among the aligned `size` lanes around this one, whatever the others do.
inline std::uint64_t ballot_in_tile(int size, int predicate, call_site site = call_site::here()) {
  request part{site};
  part.mask = part.mask >> (max_lanes - size) << (lane() & -size);
  return vote(part, predicate).votes;
}

inline int all_agree(tally result) { return result.votes == result.members ? 1 : 0; }

template <class T>
T shuffle(request part, T value, int source) {
  static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= sizeof part.value,
                "warpsafe: a shuffle moves a number of up to 64 bits; shuffle each member");
  part.value = bits_as<std::uint64_t>(value);
  part.source = source & (warpSize - 1);  // The hardware ignores an index's upper bits.
  return bits_as<T>(collective(part).value_of(part.source));
}

template <class T>
T shuffle_index(const request& part, T value, int source, int width) {
  return shuffle(part, value, (source & (width - 1)) + (lane() & ~(width - 1)));
}

template <class T>
T shuffle_up(const request& part, T value, unsigned distance, int width) {
  const int self = lane();
  const auto source = static_cast<int>(self - distance);
  return shuffle(part, value, source < (self & ~(width - 1)) ? self : source);
}

template <class T>
T shuffle_down(request part, T value, unsigned distance, int width) {
  const int self = lane();
  const bool outside = static_cast<int>((self & (width - 1)) + distance) >= width;
  part.distance = distance;
  return shuffle(part, value, outside ? self : static_cast<int>(self + distance));
}

template <class T>
T shuffle_xor(const request& part, T value, int lane_bits, int width) {
  const int self = lane();
  const int source = self ^ lane_bits;
  return shuffle(part, value, source >= ((self + width) & ~(width - 1)) ? self : source);
}

/// Calls `visit(lane, value)` for each member in turn, and gives the members.
template <class T, class Visit>
std::uint64_t gather(request part, T value, Visit visit) {
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "warpsafe: as in HIP, the value must be a number of 32 or 64 bits");
  part.value = bits_as<std::uint64_t>(value);
  const exchange& wave = collective(part);
  for (std::uint64_t left = wave.active & part.mask; left != 0; left &= left - 1) {
    visit(__builtin_ctzll(left), bits_as<T>(wave.values[__builtin_ctzll(left)]));
  }
  return wave.active & part.mask;
}

template <class T>
tally match(const request& part, T value) {
  std::uint64_t same = 0;
  const std::uint64_t all = gather(
      part, value, [&](int from, T other) { same |= std::uint64_t{other == value} << from; });
  return {all, same};
}

inline std::uint64_t match_all(tally result, int* agreed) {
  *agreed = all_agree(result);
  return *agreed != 0 ? result.members : 0;
}

template <class T, class Combine>
T reduce(const request& part, T value, Combine combine) {
  static_assert(is_reducible<T>::value,
                "warpsafe: ROCm refuses this type or cuts it to 32 bits; reduce an int or an "
                "unsigned, or define HIP_ENABLE_EXTRA_WARP_SYNC_TYPES");
  bool first = true;
  gather(part, value, [&](int /*from*/, T other) {
    value = first ? other : combine(value, other);
    first = false;
  });
  return value;
}

/// An integer as an unsigned one, so that a sum or a difference wraps round as it does on a GPU.
template <class T>
auto wrapping(T value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value);
  } else {
    return value;
  }
}

}  // namespace warpsafe_sim

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the names are HIP's.
#define WARPSAFE_SIM_SITE ::warpsafe_sim::call_site site = ::warpsafe_sim::call_site::here()

inline void __syncthreads(WARPSAFE_SIM_SITE) { warpsafe_sim::barrier(false, site); }

inline int __syncthreads_count(int predicate, WARPSAFE_SIM_SITE) {
  return warpsafe_sim::barrier(predicate != 0, site).agreed;
}

inline int __syncthreads_and(int predicate, WARPSAFE_SIM_SITE) {
  const auto count = warpsafe_sim::barrier(predicate != 0, site);
  return count.agreed == count.arrived ? 1 : 0;
}

inline int __syncthreads_or(int predicate, WARPSAFE_SIM_SITE) {
  return __syncthreads_count(predicate, site) != 0 ? 1 : 0;
}

inline void __syncwarp(WARPSAFE_SIM_SITE) { warpsafe_sim::ballot_in_tile(1, 0, site); }

template <class Mask>
void __syncwarp(Mask mask, WARPSAFE_SIM_SITE) {
  warpsafe_sim::request part = warpsafe_sim::with_mask(mask, site);
  // Unlike the other calls, HIP's does not cut its mask to the wave, and so traps at 32 lanes.
  part.mask = sizeof mask == sizeof part.mask ? static_cast<std::uint64_t>(mask) : part.mask;
  warpsafe_sim::collective(part);
}

// Defines a collective and its _sync form. `result` is an expression of the request `part`.
#define WARPSAFE_SIM_SYNC(type, name, result, ...)              \
  template <class T = int, class Mask>                          \
  type name##_sync(Mask mask, __VA_ARGS__, WARPSAFE_SIM_SITE) { \
    namespace sim = ::warpsafe_sim;                             \
    const sim::request part = sim::with_mask(mask, site);       \
    return result;                                              \
  }
#define WARPSAFE_SIM_BOTH(type, name, result, ...) \
  template <class T = int>                         \
  type name(__VA_ARGS__, WARPSAFE_SIM_SITE) {      \
    namespace sim = ::warpsafe_sim;                \
    const sim::request part{site};                 \
    return result;                                 \
  }                                                \
  WARPSAFE_SIM_SYNC(type, name, result, __VA_ARGS__)

// clang-format off
WARPSAFE_SIM_BOTH(unsigned long long, __ballot, sim::vote(part, predicate).votes, int predicate)
WARPSAFE_SIM_BOTH(int, __any, sim::vote(part, predicate).votes != 0, int predicate)
WARPSAFE_SIM_BOTH(int, __all, sim::all_agree(sim::vote(part, predicate)), int predicate)
WARPSAFE_SIM_BOTH(unsigned long long, __match_any, sim::match(part, value).votes, T value)
WARPSAFE_SIM_BOTH(unsigned long long, __match_all,
                     sim::match_all(sim::match(part, value), agreed), T value, int* agreed)
WARPSAFE_SIM_BOTH(T, __shfl, sim::shuffle_index(part, value, source, width),
                     T value, int source, int width = warpSize)
WARPSAFE_SIM_BOTH(T, __shfl_up, sim::shuffle_up(part, value, distance, width),
                     T value, unsigned distance, int width = warpSize)
WARPSAFE_SIM_BOTH(T, __shfl_down, sim::shuffle_down(part, value, distance, width),
                     T value, unsigned distance, int width = warpSize)
WARPSAFE_SIM_BOTH(T, __shfl_xor, sim::shuffle_xor(part, value, lane_bits, width),
                     T value, int lane_bits, int width = warpSize)
#define WARPSAFE_SIM_REDUCE(name, combined) \
  WARPSAFE_SIM_SYNC(T, name, sim::reduce(part, value, [](T a, T b) { return combined; }), T value)
WARPSAFE_SIM_REDUCE(__reduce_add, static_cast<T>(sim::wrapping(a) + b))
WARPSAFE_SIM_REDUCE(__reduce_min, b < a ? b : a)
WARPSAFE_SIM_REDUCE(__reduce_max, a < b ? b : a)
WARPSAFE_SIM_REDUCE(__reduce_and, a & b)
WARPSAFE_SIM_REDUCE(__reduce_or, a | b)
WARPSAFE_SIM_REDUCE(__reduce_xor, a ^ b)

inline unsigned long long __ballot64(int predicate, WARPSAFE_SIM_SITE) {
  return __ballot(predicate, site);
}
// clang-format on

inline unsigned long long __activemask(WARPSAFE_SIM_SITE) { return __ballot(1, site); }
inline unsigned __lane_id() { return warpsafe_sim::lane(); }
inline std::uint64_t __lanemask_eq() { return std::uint64_t{1} << __lane_id(); }

// Unlike NVIDIA's registers, these hold only active lanes.
inline std::uint64_t __lanemask_lt(WARPSAFE_SIM_SITE) {
  return __activemask(site) & (__lanemask_eq() - 1);
}

inline std::uint64_t __lanemask_gt(WARPSAFE_SIM_SITE) {
  return __activemask(site) & ~(2 * __lanemask_eq() - 1);
}

// The AMD builtins that exist at both widths and that kernels call directly.
inline void __builtin_amdgcn_s_barrier(WARPSAFE_SIM_SITE) { __syncthreads(site); }
inline void __builtin_amdgcn_wave_barrier(WARPSAFE_SIM_SITE) { __syncwarp(site); }
inline unsigned __builtin_amdgcn_wavefrontsize() { return warpSize; }

inline std::uint64_t __builtin_amdgcn_ballot_w64(bool predicate, WARPSAFE_SIM_SITE) {
  return __ballot(predicate ? 1 : 0, site);
}

inline int __builtin_amdgcn_readfirstlane(int value, WARPSAFE_SIM_SITE) {
  return warpsafe_sim::reduce({site}, value, [](int first, int /*later*/) { return first; });
}

inline int __builtin_amdgcn_readlane(int value, int source, WARPSAFE_SIM_SITE) {
  return warpsafe_sim::shuffle({site}, value, source);
}

inline int __builtin_amdgcn_ds_bpermute(int byte_address, int value, WARPSAFE_SIM_SITE) {
  return warpsafe_sim::shuffle({site}, value, byte_address >> 2);
}

inline unsigned __builtin_amdgcn_mbcnt_lo(unsigned mask, unsigned addend) {
  return addend + __builtin_popcountll(mask & (__lanemask_eq() - 1));
}

inline unsigned __builtin_amdgcn_mbcnt_hi(unsigned mask, unsigned addend) {
  return addend + __builtin_popcountll(mask & (__lanemask_eq() - 1) >> 32);
}

#undef WARPSAFE_SIM_REDUCE
#undef WARPSAFE_SIM_BOTH
#undef WARPSAFE_SIM_SYNC
#undef WARPSAFE_SIM_SITE
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
