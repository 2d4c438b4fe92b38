// What fp16 and bf16 have in common. Each operation is exact in double and rounded once.
#pragma once

#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdint>
#include <type_traits>

namespace warpsafe_sim {

enum class rounding : std::uint8_t { nearest, to_zero, up, down };

template <int FractionBits>
struct narrow_raw {
  unsigned short x;
};

template <int FractionBits>
class narrow_float {
 public:
  narrow_float() = default;
  constexpr narrow_float(narrow_raw<FractionBits> raw) : bits_(raw.x) {}

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  narrow_float(Number value, rounding mode = rounding::nearest)
      : bits_(encode(static_cast<double>(value), mode)) {}

  template <int Other>
  explicit narrow_float(narrow_float<Other> value) : narrow_float(static_cast<float>(value)) {}

  constexpr operator narrow_raw<FractionBits>() const { return {bits_}; }
  [[nodiscard]] constexpr unsigned short bits() const { return bits_; }

  operator float() const {
    constexpr int shift = 23 - FractionBits;
    const std::uint32_t magnitude = bits_ & ~sign_bit;
    // Scaling moves the exponent to float's bias, and normalises a subnormal.
    const float value = magnitude >= infinity ? bits_as<float>(magnitude << shift | 0x7f800000U)
                                              : bits_as<float>(magnitude << shift) *
                                                    bits_as<float>((254 - bias) << 23);
    return (bits_ & sign_bit) != 0 ? -value : value;
  }

  narrow_float& operator++() { return *this += 1; }
  narrow_float& operator--() { return *this -= 1; }
  narrow_float operator-() const {
    return narrow_raw<FractionBits>{static_cast<unsigned short>(bits_ ^ sign_bit)};
  }

 private:
  static constexpr int bias = (1 << (14 - FractionBits)) - 1;
  static constexpr unsigned sign_bit = 0x8000;
  static constexpr unsigned infinity = (2 * bias + 1) << FractionBits;

  static unsigned short encode(double value, rounding mode) {
    const unsigned sign = std::signbit(value) ? sign_bit : 0;
    if (!std::isfinite(value)) {
      return sign | infinity | (std::isnan(value) ? 1U << (FractionBits - 1) : 0);
    }
    const int exponent = std::max(value == 0 ? -bias : std::ilogb(value), 1 - bias);
    const double steps = std::ldexp(std::fabs(value), FractionBits - exponent);
    const bool outwards = mode == (sign != 0 ? rounding::down : rounding::up);
    const bool inwards = mode != rounding::nearest && !outwards;
    const double directed = outwards ? std::ceil(steps) : std::floor(steps);
    const double whole = mode == rounding::nearest ? std::rint(steps) : directed;
    // The leading bit of `whole` adds one to the exponent, as does a carry out of the fraction.
    const unsigned magnitude = ((exponent + bias - 1) << FractionBits) + static_cast<int>(whole);
    return sign | std::min(magnitude, inwards ? infinity - 1 : infinity);
  }

  unsigned short bits_;
};

template <int FractionBits>
struct alignas(4) narrow_pair {
  narrow_float<FractionBits> x, y;

  narrow_pair() = default;
  constexpr narrow_pair(narrow_float<FractionBits> low, narrow_float<FractionBits> high)
      : x(low), y(high) {}

  narrow_pair operator-() const { return {-x, -y}; }
};

// Templates, so that `half * 2.0f` is plain float arithmetic rather than ambiguous.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPSAFE_SIM_OPERATOR(sign)                                                            \
  template <int Bits>                                                                          \
  narrow_float<Bits> operator sign(narrow_float<Bits> a, narrow_float<Bits> b) {               \
    return double{a} sign double{b};                                                           \
  }                                                                                            \
  template <int Bits>                                                                          \
  narrow_float<Bits>& operator sign## = (narrow_float<Bits> & a, same<narrow_float<Bits>> b) { \
    return a = a sign b;                                                                       \
  }                                                                                            \
  template <int Bits>                                                                          \
  narrow_pair<Bits> operator sign(narrow_pair<Bits> a, narrow_pair<Bits> b) {                  \
    return {a.x sign b.x, a.y sign b.y};                                                       \
  }                                                                                            \
  template <int Bits>                                                                          \
  narrow_pair<Bits>& operator sign## = (narrow_pair<Bits> & a, narrow_pair<Bits> b) {          \
    return a = a sign b;                                                                       \
  }
// clang-format off
WARPSAFE_SIM_OPERATOR(+)
WARPSAFE_SIM_OPERATOR(-)
WARPSAFE_SIM_OPERATOR(*)
WARPSAFE_SIM_OPERATOR(/)
#undef WARPSAFE_SIM_OPERATOR

}  // namespace warpsafe_sim

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
#define WARPSAFE_SIM_PAIRWISE(T2, name)                                                   \
  WARPSAFE_SIM_FORM(T2, name##2, T2(name(a.x, b.x), name(a.y, b.y)), T2 a, T2 b)
#define WARPSAFE_SIM_BINARY(T, T2, name, result)                                          \
  WARPSAFE_SIM_FORM(T, name, result, T a, T b) WARPSAFE_SIM_PAIRWISE(T2, name)
#define WARPSAFE_SIM_COMPARE(T, T2, name, sign)                                           \
  WARPSAFE_SIM_FORM(bool, __h##name, float{a} sign float{b}, T a, T b)                    \
  WARPSAFE_SIM_FORM(T2, __h##name##2, T2(a.x sign b.x, a.y sign b.y), T2 a, T2 b)         \
  WARPSAFE_SIM_FORM(bool, __hb##name##2, a.x sign b.x && a.y sign b.y, T2 a, T2 b)
#define WARPSAFE_SIM_MATHS(T, T2, name)                                                   \
  WARPSAFE_SIM_FORM(T, h##name, ::name(double{a}), T a)                                   \
  WARPSAFE_SIM_FORM(T2, h2##name, T2(h##name(a.x), h##name(a.y)), T2 a)
#define WARPSAFE_SIM_EACH_ROUNDING(Define)                                                \
  Define(_rn, nearest) Define(_rz, to_zero) Define(_ru, up) Define(_rd, down)

/// The intrinsics of the type `T`, its pair `T2` and its bits `Raw`. `word` is half or bfloat16.
#define WARPSAFE_SIM_NARROW_FLOAT(T, T2, Raw, word)                                       \
  WARPSAFE_SIM_FORM(T, __float2##word, a, float a)                                        \
  WARPSAFE_SIM_FORM(float, __##word##2float, a, T a)                                      \
  WARPSAFE_SIM_FORM(unsigned short, __##word##_as_ushort, a.bits(), T a)                  \
  WARPSAFE_SIM_FORM(short, __##word##_as_short, static_cast<short>(a.bits()), T a)        \
  WARPSAFE_SIM_FORM(T, __ushort_as_##word, Raw{a}, unsigned short a)                      \
  WARPSAFE_SIM_FORM(T, __short_as_##word, Raw{static_cast<unsigned short>(a)}, short a)   \
  WARPSAFE_SIM_FORM(T2, __halves2##word##2, T2(a, b), T a, T b)                           \
  WARPSAFE_SIM_FORM(T2, __##word##2##word##2, T2(a, a), T a)                              \
  WARPSAFE_SIM_FORM(T2, __float22##word##2_rn, T2(a.x, a.y), float2 a)                    \
  WARPSAFE_SIM_FORM(float2, __##word##22float2, float2(a.x, a.y), T2 a)                   \
  WARPSAFE_SIM_FORM(T, __low2##word, a.x, T2 a)                                           \
  WARPSAFE_SIM_FORM(T, __high2##word, a.y, T2 a)                                          \
  WARPSAFE_SIM_FORM(float, __low2float, a.x, T2 a)                                        \
  WARPSAFE_SIM_FORM(float, __high2float, a.y, T2 a)                                       \
  WARPSAFE_SIM_FORM(T2, __low2##word##2, T2(a.x, a.x), T2 a)                              \
  WARPSAFE_SIM_FORM(T2, __high2##word##2, T2(a.y, a.y), T2 a)                             \
  WARPSAFE_SIM_FORM(T2, __lows2##word##2, T2(a.x, b.x), T2 a, T2 b)                       \
  WARPSAFE_SIM_FORM(T2, __highs2##word##2, T2(a.y, b.y), T2 a, T2 b)                      \
  WARPSAFE_SIM_FORM(T2, __lowhigh2highlow, T2(a.y, a.x), T2 a)                            \
  WARPSAFE_SIM_BINARY(T, T2, __hadd, a + b)                                               \
  WARPSAFE_SIM_BINARY(T, T2, __hsub, a - b)                                               \
  WARPSAFE_SIM_BINARY(T, T2, __hmul, a * b)                                               \
  WARPSAFE_SIM_FORM(T, __hmax, ::fmaxf(a, b), T a, T b)                                   \
  WARPSAFE_SIM_FORM(T, __hmin, ::fminf(a, b), T a, T b)                                   \
  WARPSAFE_SIM_FORM(T, __hdiv, a / b, T a, T b)                                           \
  WARPSAFE_SIM_FORM(T2, __h2div, a / b, T2 a, T2 b)                                       \
  WARPSAFE_SIM_FORM(T, __hfma, ::fma(double{a}, double{b}, double{c}), T a, T b, T c)     \
  WARPSAFE_SIM_FORM(T2, __hfma2, T2(__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)),        \
                       T2 a, T2 b, T2 c)                                                     \
  WARPSAFE_SIM_FORM(T, __hneg, -a, T a)                                                   \
  WARPSAFE_SIM_FORM(T2, __hneg2, -a, T2 a)                                                \
  WARPSAFE_SIM_FORM(T, __habs, ::fabsf(a), T a)                                           \
  WARPSAFE_SIM_FORM(T2, __habs2, T2(__habs(a.x), __habs(a.y)), T2 a)                      \
  WARPSAFE_SIM_FORM(bool, __hisnan, std::isnan(float{a}), T a)                            \
  WARPSAFE_SIM_FORM(bool, __hisinf, std::isinf(float{a}), T a)                            \
  WARPSAFE_SIM_COMPARE(T, T2, eq, ==) WARPSAFE_SIM_COMPARE(T, T2, ne, !=)              \
  WARPSAFE_SIM_COMPARE(T, T2, lt, <) WARPSAFE_SIM_COMPARE(T, T2, le, <=)               \
  WARPSAFE_SIM_COMPARE(T, T2, gt, >) WARPSAFE_SIM_COMPARE(T, T2, ge, >=)               \
  WARPSAFE_SIM_FORM(T, hrcp, 1 / double{a}, T a)                                          \
  WARPSAFE_SIM_FORM(T2, h2rcp, T2(hrcp(a.x), hrcp(a.y)), T2 a)                            \
  WARPSAFE_SIM_MATHS(T, T2, sqrt) WARPSAFE_SIM_MATHS(T, T2, rsqrt)                     \
  WARPSAFE_SIM_MATHS(T, T2, exp) WARPSAFE_SIM_MATHS(T, T2, exp2)                       \
  WARPSAFE_SIM_MATHS(T, T2, log) WARPSAFE_SIM_MATHS(T, T2, log2)                       \
  WARPSAFE_SIM_MATHS(T, T2, sin) WARPSAFE_SIM_MATHS(T, T2, cos)                        \
  WARPSAFE_SIM_MATHS(T, T2, floor) WARPSAFE_SIM_MATHS(T, T2, ceil)                     \
  WARPSAFE_SIM_MATHS(T, T2, trunc) WARPSAFE_SIM_MATHS(T, T2, rint)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)
// NOLINTEND(bugprone-macro-parentheses)
