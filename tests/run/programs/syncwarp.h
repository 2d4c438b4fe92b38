// ROCm 6 lacks __syncwarp, which several of the programs use.
#pragma once

#include <hip/hip_runtime.h>

#if HIP_VERSION_MAJOR < 7
__device__ inline void __syncwarp() {  // NOLINT(bugprone-reserved-identifier)
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}
#endif
