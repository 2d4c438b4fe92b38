#pragma once

#include <cuda_fp16.h>
#include <hip/hip_bf16.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
using __nv_bfloat16 = __hip_bfloat16;
using __nv_bfloat162 = __hip_bfloat162;
using __nv_bfloat16_raw = __hip_bfloat16_raw;
using nv_bfloat16 = __hip_bfloat16;
using nv_bfloat162 = __hip_bfloat162;

// ROCm lacks these.
// clang-format off
#define WARPSAFE_SIM_FROM(name, mode, Number) \
  WARPSAFE_SIM_FORM(nv_bfloat16, name, nv_bfloat16(a, warpsafe_sim::rounding::mode), Number a)
#define WARPSAFE_SIM_CONVERSIONS(suffix, mode)                                            \
  WARPSAFE_SIM_FROM(__float2bfloat16##suffix, mode, float)                                \
  WARPSAFE_SIM_FROM(__int2bfloat16##suffix, mode, int)                                    \
  WARPSAFE_SIM_FROM(__uint2bfloat16##suffix, mode, unsigned)                              \
  WARPSAFE_SIM_FROM(__short2bfloat16##suffix, mode, short)                                \
  WARPSAFE_SIM_FORM(int, __bfloat162int##suffix, __float2int##suffix(a), nv_bfloat16 a)   \
  WARPSAFE_SIM_FORM(unsigned, __bfloat162uint##suffix, __float2uint##suffix(a), nv_bfloat16 a)
WARPSAFE_SIM_EACH_ROUNDING(WARPSAFE_SIM_CONVERSIONS)
#undef WARPSAFE_SIM_CONVERSIONS
#undef WARPSAFE_SIM_FROM
WARPSAFE_SIM_FORM(nv_bfloat162, make_bfloat162, nv_bfloat162(a, b), nv_bfloat16 a, nv_bfloat16 b)
WARPSAFE_SIM_FORM(nv_bfloat162, __float2bfloat162_rn, nv_bfloat162(a, a), float a)
WARPSAFE_SIM_FORM(nv_bfloat162, __floats2bfloat162_rn, nv_bfloat162(a, b), float a, float b)
// clang-format on
// NOLINTEND(bugprone-reserved-identifier)
