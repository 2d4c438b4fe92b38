// The maths that kernels have beyond <math.h>. The fast forms are as exact as the ordinary ones.
// Functions that a project or the C library may also define are templates, which give way.
#pragma once

// NOLINTBEGIN(modernize-deprecated-headers): kernels use the overloads in the global namespace.
#include <math.h>
#include <stdlib.h>
// NOLINTEND(modernize-deprecated-headers)
#include <sim/bit_cast.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace warpsafe_sim {

/// GPUs clamp where C++ is undefined, and turn NaN into zero.
template <class Integer>
Integer saturated(double whole) {
  using limits = std::numeric_limits<Integer>;
  if (std::isnan(whole)) {
    return 0;
  }
  if (whole >= static_cast<double>(limits::max())) {
    return limits::max();
  }
  return whole <= static_cast<double>(limits::min()) ? limits::min() : static_cast<Integer>(whole);
}

#ifdef __HIPCC__
/// ROCm takes two different types as doubles, so min(-1, 1U) is -1. CUDA converts as C++ does.
template <class A, class B>
using mixed_number = std::conditional_t<std::is_same_v<A, B>, A, double>;
#else
template <class A, class B>
using mixed_number = std::common_type_t<A, B>;
#endif

template <class A, class B>
using common_number =
    std::enable_if_t<std::is_arithmetic_v<decltype(+A{})> && std::is_arithmetic_v<decltype(+B{})>,
                     mixed_number<decltype(+A{}), decltype(+B{})>>;

}  // namespace warpsafe_sim

template <class A, class B>
constexpr warpsafe_sim::common_number<A, B> min(A a, B b) {
  const warpsafe_sim::common_number<A, B> x = a;
  const warpsafe_sim::common_number<A, B> y = b;
  return y < x || x != x ? y : x;  // NOLINT(misc-redundant-expression): NaN loses, as in fmin.
}

template <class A, class B>
constexpr warpsafe_sim::common_number<A, B> max(A a, B b) {
  const warpsafe_sim::common_number<A, B> x = a;
  const warpsafe_sim::common_number<A, B> y = b;
  return x < y || x != x ? y : x;  // NOLINT(misc-redundant-expression)
}

// NOLINTBEGIN(bugprone-reserved-identifier, bugprone-macro-parentheses): the names are HIP's.
#define WARPSAFE_SIM_FORM(type, name, result, ...) \
  template <class = void>                          \
  type name(__VA_ARGS__) {                         \
    return static_cast<type>(result);              \
  }
#define WARPSAFE_SIM_BOTH(name, result)             \
  WARPSAFE_SIM_FORM(double, name, result, double x) \
  WARPSAFE_SIM_FORM(float, name##f, result, float x)
#define WARPSAFE_SIM_ROUNDED(name, to, from)                                           \
  WARPSAFE_SIM_FORM(to, name##_rn, warpsafe_sim::saturated<to>(std::rint(x)), from x)  \
  WARPSAFE_SIM_FORM(to, name##_rz, warpsafe_sim::saturated<to>(std::trunc(x)), from x) \
  WARPSAFE_SIM_FORM(to, name##_ru, warpsafe_sim::saturated<to>(std::ceil(x)), from x)  \
  WARPSAFE_SIM_FORM(to, name##_rd, warpsafe_sim::saturated<to>(std::floor(x)), from x)
#define WARPSAFE_SIM_BITS(name, to, from) \
  WARPSAFE_SIM_FORM(to, name, warpsafe_sim::bits_as<to>(x), from x)
#define WARPSAFE_SIM_ARITHMETIC(prefix, type)                      \
  WARPSAFE_SIM_FORM(type, prefix##add_rn, x + y, type x, type y)   \
  WARPSAFE_SIM_FORM(type, prefix##sub_rn, x - y, type x, type y)   \
  WARPSAFE_SIM_FORM(type, prefix##mul_rn, (x * y), type x, type y) \
  WARPSAFE_SIM_FORM(type, prefix##div_rn, x / y, type x, type y)   \
  WARPSAFE_SIM_FORM(type, prefix##rcp_rn, 1 / x, type x)           \
  WARPSAFE_SIM_FORM(type, prefix##sqrt_rn, std::sqrt(x), type x)

// clang-format off
WARPSAFE_SIM_BOTH(rsqrt, 1 / std::sqrt(double{x}))
WARPSAFE_SIM_BOTH(rcbrt, 1 / std::cbrt(double{x}))
WARPSAFE_SIM_BOTH(sinpi, x == std::rint(x) ? 0 * x : std::sin(M_PI * std::remainder(x, 2)))
WARPSAFE_SIM_BOTH(cospi, std::sin(M_PI * (0.5 - std::fabs(std::remainder(x, 2)))))
WARPSAFE_SIM_BOTH(normcdf, std::erfc(-x * M_SQRT1_2) / 2)
WARPSAFE_SIM_FORM(float, rsqrt, rsqrtf(x), float x)
WARPSAFE_SIM_FORM(float, rhypotf, 1 / std::hypot(x, y), float x, float y)
WARPSAFE_SIM_FORM(float, norm3df, std::hypot(x, y, z), float x, float y, float z)
WARPSAFE_SIM_FORM(float, rnorm3df, 1 / std::hypot(x, y, z), float x, float y, float z)
WARPSAFE_SIM_FORM(float, fdividef, x / y, float x, float y)
WARPSAFE_SIM_FORM(float, __fdividef, x / y, float x, float y)
WARPSAFE_SIM_FORM(float, __frsqrt_rn, rsqrtf(x), float x)
WARPSAFE_SIM_FORM(float, __saturatef, x < 0 ? 0 : std::min(x, 1.0F), float x)
WARPSAFE_SIM_FORM(float, __fmaf_rn, std::fma(x, y, z), float x, float y, float z)
WARPSAFE_SIM_FORM(double, __fma_rn, std::fma(x, y, z), double x, double y, double z)
WARPSAFE_SIM_ARITHMETIC(__f, float)
WARPSAFE_SIM_ARITHMETIC(__d, double)

WARPSAFE_SIM_ROUNDED(__float2int, int, float)
WARPSAFE_SIM_ROUNDED(__float2uint, unsigned, float)
WARPSAFE_SIM_ROUNDED(__float2ll, long long, float)
WARPSAFE_SIM_ROUNDED(__float2ull, unsigned long long, float)
WARPSAFE_SIM_ROUNDED(__double2int, int, double)
WARPSAFE_SIM_ROUNDED(__double2uint, unsigned, double)
WARPSAFE_SIM_ROUNDED(__double2ll, long long, double)
WARPSAFE_SIM_ROUNDED(__double2ull, unsigned long long, double)
WARPSAFE_SIM_FORM(float, __int2float_rn, x, int x)
WARPSAFE_SIM_FORM(float, __uint2float_rn, x, unsigned x)
WARPSAFE_SIM_FORM(float, __ll2float_rn, x, long long x)
WARPSAFE_SIM_FORM(float, __ull2float_rn, x, unsigned long long x)
WARPSAFE_SIM_FORM(float, __double2float_rn, x, double x)
WARPSAFE_SIM_FORM(double, __int2double_rn, x, int x)
WARPSAFE_SIM_FORM(double, __uint2double_rn, x, unsigned x)
WARPSAFE_SIM_FORM(double, __ll2double_rn, x, long long x)
WARPSAFE_SIM_FORM(double, __ull2double_rn, x, unsigned long long x)

WARPSAFE_SIM_BITS(__float_as_int, int, float)
WARPSAFE_SIM_BITS(__float_as_uint, unsigned, float)
WARPSAFE_SIM_BITS(__int_as_float, float, int)
WARPSAFE_SIM_BITS(__uint_as_float, float, unsigned)
WARPSAFE_SIM_BITS(__double_as_longlong, long long, double)
WARPSAFE_SIM_BITS(__longlong_as_double, double, long long)
WARPSAFE_SIM_FORM(int, __double2loint, __double_as_longlong(x), double x)
WARPSAFE_SIM_FORM(int, __double2hiint, __double_as_longlong(x) >> 32, double x)
WARPSAFE_SIM_FORM(double, __hiloint2double,
                       __longlong_as_double(std::uint64_t{high} << 32 | low),
                       unsigned high, unsigned low)
// clang-format on

// Macros, because glibc declares functions of these names and defines none.
#define __expf(...) ::expf(__VA_ARGS__)
#define __exp10f(...) ::exp10f(__VA_ARGS__)
#define __logf(...) ::logf(__VA_ARGS__)
#define __log2f(...) ::log2f(__VA_ARGS__)
#define __log10f(...) ::log10f(__VA_ARGS__)
#define __powf(...) ::powf(__VA_ARGS__)
#define __sinf(...) ::sinf(__VA_ARGS__)
#define __cosf(...) ::cosf(__VA_ARGS__)
#define __tanf(...) ::tanf(__VA_ARGS__)
#define __sincosf(...) ::sincosf(__VA_ARGS__)

#undef WARPSAFE_SIM_ARITHMETIC
#undef WARPSAFE_SIM_BITS
#undef WARPSAFE_SIM_BOTH
#undef WARPSAFE_SIM_ROUNDED
// NOLINTEND(bugprone-reserved-identifier, bugprone-macro-parentheses)
