#include <hip/hip_runtime.h>

__global__ void lanes(int* out, int count) {
  const int lane = threadIdx.x % warpSize;
  for (int i = lane; i < count; i += 32) atomicAdd(out, i);  // [lane-stride] 32 => warpSize
  out[threadIdx.x / warpSize * 32 + lane] = 1;  // [lane-stride] 32 => warpSize
  out[(threadIdx.x >> 5) * warpSize] = 1;  // [lane-stride] warpSize => 32
  if (lane < 32) out[threadIdx.x / warpSize * 32 + lane] = 1;
}

__global__ void block_of_32(int* out, int count) {
  for (int first = 0; first < count; first += warpSize) out[first + threadIdx.x] = 1;  // [lane-stride] warpSize => blockDim.x
}

__global__ void waves(int* out, int rows) {
  const int wave = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize;
  for (int row = wave; row < rows; row += gridDim.x * blockDim.x / 32) out[row] = 1;  // [lane-stride] 32 => warpSize
}

__global__ void four_rows(int* out) {
  out[blockIdx.x * 4 + threadIdx.x / warpSize] = 1;  // [lane-stride] warpSize => 32
}

__global__ void four_rows_in_turns(int* out) {
  for (int row = blockIdx.x * 4 + threadIdx.x / warpSize; row < blockIdx.x * 4 + 4; row += blockDim.x / warpSize) out[row] = 1;
}

void launch(int* out, int rows) {
  block_of_32<<<1, dim3(32, 2)>>>(out, rows);
  four_rows<<<rows / 4, 128>>>(out);
  four_rows_in_turns<<<rows / 4, 128>>>(out);
}
