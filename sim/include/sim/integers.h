// Bit and integer intrinsics, with the results of HIP's amd_device_functions.h.
#pragma once

#include <cstdint>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
inline unsigned __popc(unsigned x) { return __builtin_popcount(x); }
inline unsigned __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(unsigned x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(unsigned long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(unsigned x) { return x == 0 ? 0 : __builtin_ctz(x) + 1; }
inline int __ffsll(unsigned long long x) { return x == 0 ? 0 : __builtin_ctzll(x) + 1; }

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}

inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

/// The position of the `offset`th set bit, counting up from `base`, or down if `offset` < 0.
inline int __fns64(std::uint64_t mask, unsigned base, int offset) {
  if (offset == 0) {
    return (mask >> base & 1U) != 0 ? static_cast<int>(base) : -1;
  }
  const int step = offset > 0 ? 1 : -1;
  for (auto bit = static_cast<int>(base); bit >= 0 && bit < 64; bit += step) {
    offset -= (mask >> bit & 1U) != 0 ? step : 0;
    if (offset == 0) {
      return bit;
    }
  }
  return -1;
}

inline int __fns32(unsigned mask, unsigned base, int offset) { return __fns64(mask, base, offset); }
inline int __fns(unsigned mask, unsigned base, int offset) { return __fns64(mask, base, offset); }

inline unsigned __bitextract_u32(unsigned x, unsigned offset, unsigned width) {
  return x >> offset % 32 & ((1U << width % 32) - 1);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= (bytes >> 8 * (selector >> 4 * i & 7U) & 0xffU) << 8 * i;
  }
  return result;
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32 | low) >> (shift < 32 ? shift : 32);
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift < 32 ? 32 - shift : 0);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift % 32);
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift % 32);
}

inline int __mulhi(int x, int y) { return static_cast<int>(std::int64_t{x} * y >> 32); }
inline unsigned __umulhi(unsigned x, unsigned y) { return std::uint64_t{x} * y >> 32; }

inline long long __mul64hi(long long x, long long y) {
  return static_cast<long long>(static_cast<__int128_t>(x) * y >> 64);
}

inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return static_cast<__uint128_t>(x) * y >> 64;
}

inline int __mul24(int x, int y) {
  const auto low_24 = [](int value) { return ((value & 0xffffff) ^ 0x800000) - 0x800000; };
  return static_cast<int>(std::int64_t{low_24(x)} * low_24(y));
}

inline unsigned __umul24(unsigned x, unsigned y) { return (x & 0xffffffU) * (y & 0xffffffU); }
inline int __hadd(int x, int y) { return static_cast<int>((std::int64_t{x} + y) >> 1); }
inline int __rhadd(int x, int y) { return static_cast<int>((std::int64_t{x} + y + 1) >> 1); }
inline unsigned __uhadd(unsigned x, unsigned y) { return (std::uint64_t{x} + y) >> 1; }
inline unsigned __urhadd(unsigned x, unsigned y) { return (std::uint64_t{x} + y + 1) >> 1; }
inline unsigned __usad(unsigned x, unsigned y, unsigned z) { return z + (x > y ? x - y : y - x); }

inline unsigned __sad(int x, int y, unsigned z) {
  return z + (x > y ? static_cast<unsigned>(x) - y : static_cast<unsigned>(y) - x);
}
// NOLINTEND(bugprone-reserved-identifier)
