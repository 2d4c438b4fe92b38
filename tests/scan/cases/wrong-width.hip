#include <hip/hip_runtime.h>

#if defined(__gfx90a__) || defined(__gfx950__)  // defined(__gfx950__) => defined(__GFX9__)
#define LISTED_WIDTH 64
#else
#define LISTED_WIDTH 32  // [wrong-width]
#endif

#ifdef __HIP_PLATFORM_AMD__  // __HIP_PLATFORM_AMD__ => __GFX9__
#define VENDOR_WIDTH 64  // [wrong-width]
#else
#define VENDOR_WIDTH 32
#endif

#if __gfx90a__  // __gfx90a__ => __GFX9__
#define IS_CDNA
#endif
#ifdef IS_CDNA
constexpr int derived_width = 64;
#else
constexpr int derived_width = 32;  // [wrong-width]
#endif

__device__ inline int get_warp_size() { return 64; }  // [wrong-width] 64 => warpSize

constexpr int kLanes = 64;  // [wrong-width] 64 => 32
constexpr int kWarpSize = 64;  // [wrong-width] 64 => 32

// These say what they are.
#ifdef __GFX9__
constexpr int tile_width = 32;
#else
constexpr int tile_width = 64;
#endif
constexpr int max_warp_size = 64;
constexpr int WARP_SIZE = 32;

__global__ void rows(int* out) {
  out[threadIdx.x / LISTED_WIDTH] = 1;
  out[threadIdx.x / VENDOR_WIDTH] = 2;
  out[threadIdx.x / kWarpSize] = 3;
  out[threadIdx.x / tile_width] = max_warp_size;
  out[threadIdx.x / WARP_SIZE] = derived_width + get_warp_size();
}

__global__ void sums(int* out) {
  int sum = out[threadIdx.x];
  for (int distance = kLanes / 2; distance > 0; distance /= 2) sum += __shfl_down(sum, distance, kLanes);
  if (threadIdx.x % kLanes == 0) out[threadIdx.x / kLanes] = sum;
}
