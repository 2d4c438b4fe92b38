// The reference arithmetic. It shares no code with the runner: integers are exact, and a float is
// computed with 113 bits and then rounded by scaling.
#pragma once

#include <string_view>

#include "rig.h"

namespace warp::test {

__extension__ using whole = __int128;
using real = __float128;

/// A type as the mnemonics write it: u16, i32, f16, bf16, fp8, bf8 and so on, or "bit" for a flag.
struct number_type {
  number_type(std::string_view name, const target& device);

  [[nodiscard]] whole to_whole(u64 raw) const;
  [[nodiscard]] real to_real(u64 raw) const;
  [[nodiscard]] u64 encode(whole value) const;
  /// To the nearest, ties to even.
  [[nodiscard]] u64 encode(real value) const;
  [[nodiscard]] bool is_float() const { return exponent_bits != 0; }
  [[nodiscard]] u64 mask() const { return ~u64{0} >> (64 - bits); }

  /// Half of the values are at an edge of the type. A NaN is always quiet.
  [[nodiscard]] u64 sample(noise& random) const;
  /// Any NaN stands for any other.
  [[nodiscard]] bool is_within(u64 expected, u64 actual, int last_places) const;

  int bits = 0;
  bool is_signed = false;
  int exponent_bits = 0;
  int mantissa_bits = 0;
  int bias = 0;
  bool has_infinity = true;
  bool has_minus_zero = true;
};

int bits_of(std::string_view type);

inline bool is_nan(real a) { return a != a; }  // NOLINT(misc-redundant-expression)
inline long double narrowed(real a) { return static_cast<long double>(a); }

/// a + b, with an odd last bit if it is not exact, so that it can be rounded again.
real sticky_sum(real a, real b);

}  // namespace warp::test
