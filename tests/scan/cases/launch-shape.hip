#include <hip/hip_runtime.h>

__global__ void row_for_each_wave(int* out, int rows) {
  const int row = blockIdx.x * (blockDim.x / warpSize) + threadIdx.x / warpSize;
  if (row >= rows) return;
  out[row] = 1;
}

__global__ void row_for_each_64(int* out, int rows) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) / 64;  // [launch-shape] 64 => warpSize
  if (row < rows) out[row] = 1;
}

__global__ void walks_the_grid(int* out, int rows) {
  const int first = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  if (first >= rows) return;
  for (int row = first; row < rows; row += gridDim.x * blockDim.x / warpSize) out[row] = 1;
}

void launch(int* out, int rows, const hipDeviceProp_t& device) {
  row_for_each_wave<<<(rows + 3) / 4, 128>>>(out, rows);  // [launch-shape] 128 => 4 * device.warpSize
  row_for_each_wave<<<rows, 32>>>(out, rows);  // [launch-shape] 32 => device.warpSize
  row_for_each_64<<<(rows * device.warpSize + 127) / 128, 128>>>(out, rows);
  walks_the_grid<<<(rows + 3) / 4, 128>>>(out, rows);
}
