#include <hip/hip_runtime.h>

#include <cstdio>

#include "width.h"

namespace {

__global__ void sum_indices(int* total) {
  int sum = static_cast<int>(threadIdx.x);
  for (int distance = WARP_SIZE / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor(sum, distance);
  }
  if (threadIdx.x % WARP_SIZE == 0) {
    atomicAdd(total, sum);
  }
}

}  // namespace

int main() {
  int* on_device = nullptr;
  int total = 0;
  if (hipMalloc(&on_device, sizeof total) != hipSuccess ||
      hipMemset(on_device, 0, sizeof total) != hipSuccess) {
    return 1;
  }
  hipLaunchKernelGGL(sum_indices, 1, 128, 0, nullptr, on_device);
  if (hipMemcpy(&total, on_device, sizeof total, hipMemcpyDeviceToHost) != hipSuccess) {
    return 1;
  }
  std::printf("total %d\n", total);
}
