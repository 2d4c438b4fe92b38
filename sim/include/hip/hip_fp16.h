#pragma once

#include <sim/narrow_float.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
using __half = warpsafe_sim::narrow_float<10>;
using __half2 = warpsafe_sim::narrow_pair<10>;
using __half_raw = warpsafe_sim::narrow_raw<10>;
using half = __half;
using half2 = __half2;

WARPSAFE_SIM_NARROW_FLOAT(__half, __half2, __half_raw, half)

// ROCm's conversions to and from integers are plain casts, whatever their suffix says.
// clang-format off
#define WARPSAFE_SIM_CONVERSIONS(suffix, mode)                                                    \
  WARPSAFE_SIM_FORM(__half, __float2half##suffix, __half(a, warpsafe_sim::rounding::mode), float a) \
  WARPSAFE_SIM_FORM(__half, __int2half##suffix, a, int a)                                         \
  WARPSAFE_SIM_FORM(__half, __uint2half##suffix, a, unsigned a)                                   \
  WARPSAFE_SIM_FORM(__half, __short2half##suffix, a, short a)                                     \
  WARPSAFE_SIM_FORM(int, __half2int##suffix, __float2int_rz(a), __half a)                         \
  WARPSAFE_SIM_FORM(unsigned, __half2uint##suffix, __float2uint_rz(a), __half a)
WARPSAFE_SIM_EACH_ROUNDING(WARPSAFE_SIM_CONVERSIONS)
#undef WARPSAFE_SIM_CONVERSIONS
WARPSAFE_SIM_FORM(__half2, make_half2, __half2(a, b), __half a, __half b)
WARPSAFE_SIM_FORM(__half2, __float2half2_rn, __half2(a, a), float a)
WARPSAFE_SIM_FORM(__half2, __floats2half2_rn, __half2(a, b), float a, float b)
WARPSAFE_SIM_FORM(__half, __ldca, *a, const __half* a)
WARPSAFE_SIM_FORM(__half, __ldcg, *a, const __half* a)
WARPSAFE_SIM_FORM(__half, __ldcs, *a, const __half* a)
WARPSAFE_SIM_FORM(__half2, __ldca, *a, const __half2* a)
WARPSAFE_SIM_FORM(__half2, __ldcg, *a, const __half2* a)
WARPSAFE_SIM_FORM(__half2, __ldcs, *a, const __half2* a)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)
