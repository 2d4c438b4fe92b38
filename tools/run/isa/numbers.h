#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

#include "run/base.h"

namespace warp::detail::run {

enum class specials : u8 {
  ieee,      ///< The top exponent holds infinity and NaN.
  nan_only,  ///< All ones is NaN, and there is no infinity.
  fnuz,      ///< What would be minus zero is the only NaN, and there is no infinity.
};

/// A binary float narrower than `float`. Conversions have no branches, so that they vectorise.
template <int ExponentBits, int MantissaBits, int Bias, specials Specials>
struct narrow_float {
  static constexpr int width = 1 + ExponentBits + MantissaBits;
  static constexpr int mantissa_bits = MantissaBits;

  u32 bits = 0;

  narrow_float() = default;

  /// Rounds to the nearest, ties to even. Too large a value becomes infinity, or else NaN.
  explicit narrow_float(float value) {
    const u32 wide = std::bit_cast<u32>(value);
    const u32 magnitude = wide & 0x7fffffff;
    const u32 half_step = (1U << (dropped - 1)) - 1 + (magnitude >> dropped & 1);
    const u32 normal = (magnitude - rebias + half_step) >> dropped;
    // Adding a number whose last place is one subnormal step makes the host do the rounding.
    constexpr u32 aligner = static_cast<u32>(127 + 23 + 1 - Bias - MantissaBits) << 23;
    const u32 subnormal =
        std::bit_cast<u32>(std::bit_cast<float>(magnitude) + std::bit_cast<float>(aligner)) -
        aligner;
    u32 code = magnitude < rebias + (1U << 23) ? subnormal : normal;
    code = code > largest ? largest + 1 : code;
    if constexpr (Specials == specials::ieee) {
      const u32 payload = (magnitude >> dropped & mantissa_mask) | 1U << (MantissaBits - 1);
      code |= magnitude > 0x7f800000 ? payload : 0;
    }
    const bool has_sign = Specials != specials::fnuz || code != 0;
    bits = code | (has_sign ? wide >> (32 - width) & sign_bit : 0);
  }

  explicit narrow_float(double value) : narrow_float(rounded_to_odd(value)) {}

  operator float() const {
    const u32 code = bits & (sign_bit - 1);
    constexpr auto step = std::bit_cast<float>(u32{127 + 1 - Bias - MantissaBits} << 23);
    const u32 subnormal = std::bit_cast<u32>(static_cast<float>(static_cast<i32>(code)) * step);
    u32 wide = code <= mantissa_mask ? subnormal : (code << dropped) + rebias;
    wide |= code > largest ? 0x7f800000 : 0;
    if constexpr (Specials == specials::fnuz) {
      wide |= bits == sign_bit ? 0x7fc00000 : 0;
    }
    return std::bit_cast<float>(wide | (bits & sign_bit) << (32 - width));
  }

 private:
  static constexpr int dropped = 23 - MantissaBits;
  static constexpr u32 sign_bit = 1U << (width - 1);
  static constexpr u32 mantissa_mask = (1U << MantissaBits) - 1;
  static constexpr u32 rebias = static_cast<u32>(127 - Bias) << 23;
  static constexpr u32 largest = sign_bit - 1 -
                                 (Specials == specials::ieee ? mantissa_mask + 1 : 0) -
                                 (Specials == specials::nan_only ? 1 : 0);

  /// An inexact result gets an odd last bit, so that rounding it again is as good as rounding once.
  static float rounded_to_odd(double value) {
    const auto nearest = static_cast<float>(value);
    const double kept = std::abs(static_cast<double>(nearest));
    const u32 truncated = std::bit_cast<u32>(nearest) - (kept > std::abs(value) ? 1 : 0);
    return std::bit_cast<float>(truncated | (kept != std::abs(value) ? 1 : 0));
  }
};

using half = narrow_float<5, 10, 15, specials::ieee>;
using fp8_ocp = narrow_float<4, 3, 7, specials::nan_only>;
using bf8_ocp = narrow_float<5, 2, 15, specials::ieee>;
using fp8_fnuz = narrow_float<4, 3, 8, specials::fnuz>;
using bf8_fnuz = narrow_float<5, 2, 16, specials::fnuz>;

/// The upper half of a `float`.
struct bfloat {
  static constexpr int width = 16;

  u32 bits = 0;

  bfloat() = default;
  explicit bfloat(float value) {
    const u32 wide = std::bit_cast<u32>(value);
    bits = std::isnan(value) ? wide >> 16 | 0x40 : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
  }

  operator float() const { return std::bit_cast<float>(bits << 16); }
};

template <class T>
concept narrow = requires {
  T::width;
};

template <class T>
constexpr int width_of = 8 * sizeof(T);
template <narrow T>
constexpr int width_of<T> = T::width;

/// The unsigned type that holds a T in registers.
template <class T>
using word_for = std::conditional_t<(width_of<T> > 32), u64, u32>;

/// The type in which the host computes with a floating-point T.
template <class T>
using computed_as = std::conditional_t<narrow<T>, float, T>;

/// Two values side by side, as packed instructions take them.
template <class T>
struct pair {
  T low;
  T high;
};
template <class T>
constexpr int width_of<pair<T>> = 2 * width_of<T>;

template <class T>
constexpr bool is_pair = false;
template <class T>
constexpr bool is_pair<pair<T>> = true;

/// Takes the low bits of `word`.
template <class T>
T from_bits(word_for<T> word) {
  if constexpr (narrow<T>) {
    T value;
    value.bits = word & ((1U << T::width) - 1);
    return value;
  } else if constexpr (is_pair<T>) {
    using element = decltype(T::low);
    return {from_bits<element>(static_cast<u32>(word)),
            from_bits<element>(static_cast<u32>(word >> width_of<element>))};
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<T>(word);
  } else {
    return static_cast<T>(word);
  }
}

/// The bits above the value are zero.
template <class T>
word_for<T> to_bits(T value) {
  if constexpr (narrow<T>) {
    return value.bits;
  } else if constexpr (is_pair<T>) {
    return to_bits(value.low) | word_for<T>{to_bits(value.high)} << (width_of<T> / 2);
  } else if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<word_for<T>>(value);
  } else if constexpr (std::is_same_v<T, bool>) {
    return static_cast<u32>(value);
  } else {
    return static_cast<std::make_unsigned_t<T>>(value);
  }
}

/// All ones or zero. Compilers vectorise choices made with these where they give up on `bool`.
template <class Word = u32>
Word fill_if(bool condition) {
  return Word{0} - static_cast<Word>(condition);
}

template <class Word>
Word choose(Word fill, Word if_set, Word if_clear) {
  return (if_set & fill) | (if_clear & ~fill);
}

/// The nearest value that the integer type T holds.
template <class T, class Wide>
T saturate(Wide value) {
  constexpr auto lowest = static_cast<Wide>(std::numeric_limits<T>::min());
  constexpr auto highest = static_cast<Wide>(std::numeric_limits<T>::max());
  return static_cast<T>(std::min(std::max(value, lowest), highest));
}

/// Converts as the hardware does: toward zero, saturating, and with 0 for NaN.
template <class T>
T to_integer(double value) {
  return saturate<T>(std::isnan(value) ? 0.0 : value);
}

/// Zero of the same sign in place of a subnormal number.
template <class T>
T flushed(T value) {
  const computed_as<T> wide = value;
  const computed_as<T> smallest =
      std::is_same_v<T, half> ? 0x1p-14F : std::numeric_limits<computed_as<T>>::min();
  const word_for<T> sign = word_for<T>{1} << (width_of<T> - 1);
  return from_bits<T>(to_bits(value) & (std::abs(wide) < smallest ? sign : ~word_for<T>{0}));
}

}  // namespace warp::detail::run
