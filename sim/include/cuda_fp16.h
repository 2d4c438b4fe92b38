#pragma once

#include <cuda_runtime.h>
#include <hip/hip_fp16.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the name is CUDA's, and ROCm lacks it.
WARPSAFE_SIM_FORM(__half, __double2half, a, double a)
