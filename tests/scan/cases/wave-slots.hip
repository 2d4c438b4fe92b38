#include <hip/hip_runtime.h>

constexpr int threads = 256;

__global__ void sized_for_64(int* out) {
  __shared__ int slots[threads / 64];  // [wave-slots] 64 => 32
  slots[threadIdx.x / warpSize] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x / warpSize];
}

__global__ void launched_with_more(int* out) {
  __shared__ int slots[16];  // [wave-slots] 16 => 32
  if (threadIdx.x % warpSize == 0) slots[threadIdx.x / warpSize] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[0];
}

__global__ void slot_for_each_lane(int* out) {
  __shared__ int tile[4][32];  // [wave-slots] 32 => 64
  tile[0][threadIdx.x % warpSize] = out[threadIdx.x];
}

__global__ void reads_unwritten(int* out) {
  __shared__ int slots[8];
  if (threadIdx.x % warpSize == 0) slots[threadIdx.x / warpSize] = out[threadIdx.x];
  __syncthreads();
  for (int i = 0; i < 8; ++i) out[threadIdx.x] += slots[i];  // [wave-slots] 8 => threads / warpSize
}

__global__ void reads_half(int* out) {
  __shared__ int slots[32];
  if (threadIdx.x % warpSize == 0) slots[threadIdx.x / warpSize] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = threadIdx.x < blockDim.x / 64 ? slots[threadIdx.x] : 0;  // [wave-slots] 64 => warpSize
}

__global__ void sized_by_the_launch(int* out) {
  extern __shared__ char bytes[];
  reinterpret_cast<int*>(bytes)[threadIdx.x / warpSize] = out[threadIdx.x];
}

__global__ void sized_for_any_block(int* out) {
  extern __shared__ int totals[];
  totals[threadIdx.x / warpSize] = out[threadIdx.x];
}
void launch(int* out, int size) {
  sized_for_any_block<<<1, size, (size + 63) / 64 * sizeof(int)>>>(out);  // [wave-slots] 63) / 64 => 31) / 32
}

__global__ void __launch_bounds__(1024) launched_elsewhere(int* out) {
  __shared__ int slots[16];  // [wave-slots] 16 => 32
  slots[threadIdx.x / warpSize] = out[threadIdx.x];
}

__global__ void in_registers(int* out) {
  int others[32];  // [wave-slots] 32 => 64
  for (int lane = 0; lane < warpSize; ++lane) others[lane] = __shfl(out[threadIdx.x], lane);
  out[threadIdx.x] = others[out[0]];
}

__global__ void cleared_first(int* out, int waves) {
  __shared__ int slots[8];
  if (threadIdx.x < 8) slots[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x % warpSize == 0) slots[threadIdx.x / warpSize] = out[threadIdx.x];
  __syncthreads();
  for (int i = 0; i < 8; ++i) out[threadIdx.x] += slots[i];
  if (const int lane = threadIdx.x % warpSize; lane < waves) out[0] = slots[lane];
  if (threadIdx.x < blockDim.x / 32.F) out[1] = slots[threadIdx.x % warpSize];
}

void launch(int* out) {
  launched_with_more<<<1, 1024>>>(out);
  reads_unwritten<<<1, threads>>>(out);
  sized_by_the_launch<<<1, threads, threads / 64 * sizeof(int)>>>(out);  // [wave-slots] 64 => 32
  cleared_first<<<1, threads>>>(out, 4);
}
