#pragma once

#include <cuda_runtime.h>
#include <hip/hip_fp16.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's, and ROCm lacks them.
WARPSAFE_SIM_FORM(__half, __double2half, a, double a)
WARPSAFE_SIM_PAIRWISE(__half2, __hmax)
WARPSAFE_SIM_PAIRWISE(__half2, __hmin)
// NOLINTEND(bugprone-reserved-identifier)
