#include <hip/hip_runtime.h>

#include <algorithm>

#ifdef __GFX9__
constexpr int lanes = 64;
#else
constexpr int lanes = 32;
#endif

__global__ void plain() {}
__global__ void __launch_bounds__(32 * lanes) unbounded() {}  // [block-limit] 32 => 16
__global__ void __launch_bounds__(128) bounded() {}

int width() {
  static int cached = 0;
  if (cached == 0 && hipDeviceGetAttribute(&cached, hipDeviceAttributeWarpSize, 0) != hipSuccess) return 0;
  return cached;
}

void launch(const hipDeviceProp_t& device) {
  plain<<<1, 32 * width()>>>();  // [block-limit] 32 => 16
  dim3 square(device.warpSize);
  square.y = device.warpSize;  // device.warpSize => 16
  plain<<<1, square>>>();  // [block-limit]
  plain<<<1 << 24, 4 * width()>>>();  // [block-limit] 24 => 23
  bounded<<<1, 4 * width()>>>();  // [block-limit] 4 * width() => 128

  plain<<<1, std::min(32 * width(), 1024)>>>();
  int threads = 32 * width();
  if (threads > device.maxThreadsPerBlock) threads = device.maxThreadsPerBlock;
  plain<<<1, threads>>>();
}
