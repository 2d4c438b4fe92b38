// The part of HIP's kernel language that the simulator implements. See docs/simulator.md.
// No guard: the translation includes this first, and a file may define HIP's options after that.

#include <hip/hip_runtime_api.h>
#include <sim/atomics.h>
#include <sim/collectives.h>
#include <sim/integers.h>
#include <sim/maths.h>
#include <sim/translated.h>

// HIP's own header brings these in, and programs rely on that.
// NOLINTBEGIN(modernize-deprecated-headers)
#include <assert.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
// NOLINTEND(modernize-deprecated-headers)

#include <algorithm>

// NOLINTBEGIN(bugprone-reserved-identifier)
#if !defined(__HIP_PLATFORM_AMD__) && !defined(__CUDACC__)
#define __HIP_PLATFORM_AMD__ 1
#endif
// NOLINTEND(bugprone-reserved-identifier)

#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#if defined(HIP_ENABLE_EXTRA_WARP_SYNC_TYPES) && !defined(WARPSAFE_SIM_EXTRA_TYPES)
#define WARPSAFE_SIM_EXTRA_TYPES
template <class T>
struct warpsafe_sim::is_reducible<T, std::void_t<T>> : std::true_type {};
#endif
