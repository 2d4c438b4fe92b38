#pragma once

#include <cuda_fp16.h>
#include <hip/hip_bf16.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's.
using __nv_bfloat16 = __hip_bfloat16;
using __nv_bfloat162 = __hip_bfloat162;
using __nv_bfloat16_raw = __hip_bfloat16_raw;
using nv_bfloat16 = __hip_bfloat16;
using nv_bfloat162 = __hip_bfloat162;
// NOLINTEND(bugprone-reserved-identifier)
