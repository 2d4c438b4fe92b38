#include <hip/hip_runtime.h>

template <class T>
__device__ T wave_sum(T sum) {
  for (int distance = warpSize / 2; distance > 0; distance >>= 1) sum += __shfl_xor(sum, distance);
  return sum;
}

template <int Lanes>
__device__ int sum_of(int sum) {
  if constexpr (Lanes > 1) return sum_of<Lanes / 2>(sum + __shfl_down(sum, Lanes / 2));
  return sum;
}

__global__ void rows_of_32(int* out) {
  const int lane = threadIdx.x & 0x1f;  // [lane-arithmetic] 0x1f => (warpSize - 1)
  const int sum = wave_sum(out[threadIdx.x]);
  if (lane != 0) return;
  atomicAdd(out, sum);
}

__global__ void rows_of_64(int* out) {
  const int sum = wave_sum(out[threadIdx.x]);
  if (!(threadIdx.x % 64)) atomicAdd(out, sum);  // [lane-arithmetic] 64 => warpSize
}

__global__ void no_leader(float* out, int columns) {
  const int row = (blockIdx.x * blockDim.x + threadIdx.x) >> 5;  // [lane-arithmetic] >> 5 => / warpSize
  const float own = out[row * columns + threadIdx.x % 32];  // 32 => warpSize
  out[row * columns + threadIdx.x % 32] = own / wave_sum(own);  // 32 => warpSize
}

__global__ void short_ladder(int* out) {
  int sum = out[threadIdx.x];
  int distance = 16;  // 16 => warpSize / 2
  while (distance > 0) {
    sum += __shfl_down(sum, distance);  // [lane-arithmetic]
    distance /= 2;
  }
  if (out[0] > 0 && threadIdx.x % warpSize == 0) out[threadIdx.x / warpSize] = sum;
}

__global__ void suffix_sum(int* out) {
  const int lane = threadIdx.x % 32;  // [lane-arithmetic] 32 => warpSize
  int sum = out[threadIdx.x];
  for (int distance = 1; distance < warpSize; distance *= 2) {
    const int above = __shfl_down(sum, distance);
    if (lane + distance < warpSize) sum += above;
  }
  out[threadIdx.x] = sum;
}

__global__ void broadcast(int* out) {
  int ticket = 0;
  if (threadIdx.x % 32 == 0) ticket = atomicAdd(out, 1);  // [lane-arithmetic]
  out[threadIdx.x] = __shfl(ticket, 0);  // , 0) => , 0, 32)
}

__global__ void last_lane(int* out) {
  if (threadIdx.x % warpSize == 63) out[0] = 1;  // [lane-arithmetic] 63 => warpSize - 1
}

__global__ void fixed_width(int* out) {
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    out[threadIdx.x] += __shfl_xor(out[threadIdx.x], distance, 32);  // [lane-arithmetic] , 32) => )
  }
}

__global__ void row_for_each_y(int* out) {
  int sum = out[threadIdx.y * blockDim.x + threadIdx.x];
  for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_xor(sum, distance);  // warpSize => 32
  if (threadIdx.x == 0) out[threadIdx.y] = sum;
}
void launch(int* out) { row_for_each_y<<<1, dim3(32, 4)>>>(out); }  // [lane-arithmetic]

__global__ void slot_of_32(int* out) {
  const int sum = wave_sum(out[threadIdx.x]);
  if (threadIdx.x % warpSize == 0) out[threadIdx.x / 32] = sum;  // [lane-arithmetic] 32 => warpSize
}

__global__ void scans(int* out) {
  const int lane = threadIdx.x % warpSize;
  int whole = out[threadIdx.x];
  int part = whole;
  for (int distance = 1; distance < warpSize; distance *= 2) {
    const int below = __shfl_up(whole, distance);
    whole += lane >= distance ? below : 0;
  }
  if (lane == 31) out[0] = whole;  // [lane-arithmetic] 31 => warpSize - 1
  for (int distance = 1; distance < 32; distance *= 2) {  // 32 => warpSize
    const int below = __shfl_up(part, distance);  // [lane-arithmetic]
    if (lane >= distance) part += below;
  }
  out[threadIdx.x] = part;
}

__global__ void last_steps(int* out) {
  if (threadIdx.x >= 64) return;  // 64 => warpSize
  const int sum = wave_sum(out[threadIdx.x]);
  if (threadIdx.x == 0) out[0] = sum;  // [lane-arithmetic]
}

__global__ void uniform_row(int* out) {
  out[__builtin_amdgcn_readfirstlane(threadIdx.x / 32)] = 1;  // [lane-arithmetic] 32 => warpSize
}

__global__ void size_from_the_host(int* out, int size) {
  const int sum = wave_sum(out[threadIdx.x]);
  if (threadIdx.x % size == 0) atomicAdd(out, sum);  // [lane-arithmetic]
}
void launch(int* out, const hipDeviceProp_t& device) {
  size_from_the_host<<<1, 256>>>(out, 32);  // 32 => device.warpSize
}

__global__ void hands_round(int* out, int count) {
  const int lane = threadIdx.x % warpSize;
  int sum = 0;
  for (int first = 0; first < count; first += warpSize) {
    const int own = out[first + lane];
    for (int source = 0; source < 32; ++source) {  // 32 => warpSize
      sum += __shfl(own, source);  // [lane-arithmetic]
    }
  }
  const int few = lane < 32 ? out[lane] : 0;
  out[threadIdx.x] = sum;
  for (int source = 0; source < 32; ++source) out[threadIdx.x] += __shfl(few, source);
}

__global__ void few_values(int* out) {
  const int lane = threadIdx.x % warpSize;
  const int sum = sum_of<32>(lane < 20 ? out[lane] : 0);
  if (lane == 0) atomicAdd(out, sum);
}

__global__ void keeps_to_32(int* out) {
  const int lane = threadIdx.x % 32;
  const int sum = sum_of<32>(out[threadIdx.x]);
  if (lane == 0) out[threadIdx.x / 32] = sum;
  int prefix = out[threadIdx.x];
  for (int distance = 1; distance < warpSize; distance *= 2) {
    const int below = __shfl_up(prefix, distance);
    if (lane >= distance) prefix += below;
  }
  if (lane == 31) out[threadIdx.x / 32] = prefix;
}

__global__ void second_step_of_32(int* out) {
  __shared__ int slots[32];
  const int lane = threadIdx.x % warpSize;
  int sum = wave_sum(out[threadIdx.x / 32 * 100 + threadIdx.x % 32]);
  if (lane == 0) slots[threadIdx.x / warpSize] = sum;
  __syncthreads();
  sum = sum_of<32>(lane < blockDim.x / warpSize ? slots[lane] : 0);
  if (lane == 0) out[0] = sum;
}

__global__ void same_for_each_group(int* out, int given) { out[threadIdx.x] = __shfl(threadIdx.x % 32 == 0 ? given : 0, 0); }

__global__ void short_rows(int* out) {
  const int sum = sum_of<32>(out[threadIdx.y * 32 + threadIdx.x]);
  if (threadIdx.x == 0) out[threadIdx.y] = sum;
}
void launch(int* out, int columns, const hipDeviceProp_t& device) {
  const int warp_size = columns < device.warpSize ? columns : device.warpSize;
  if (columns == 32) short_rows<<<1, dim3(warp_size, 4)>>>(out);
}

__global__ void own_half_of_a_ballot(unsigned* out) {
  const unsigned votes = __ballot(out[threadIdx.x]) >> (__lane_id() & 32);
  const int any = __any_sync(0xffffffffULL << (__lane_id() & 32), out[threadIdx.x]);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = votes + any;
}
