// Pairs of a fault and something like it that is right. A comment with a scenario's name marks the
// lines that its report must give.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

#include "scenario.h"

namespace {

using kernel = void (*)(const int*, int*);

template <bool HasBarrier>
__global__ void reuse_a_tile(const int* in, int* out) {
  __shared__ unsigned char tile[128];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  const int mirrored = tile[127 - threadIdx.x];  // store_after_load
  if (HasBarrier) {
    __syncthreads();
  }
  tile[threadIdx.x] = mirrored + 1;  // store_after_load
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
}

template <bool HasBarrier>
__global__ void count_threads(const int* in, int* out) {
  __shared__ int count;
  if (threadIdx.x == 0) {
    count = in[0];  // atomic_after_store
  }
  if (HasBarrier) {
    __syncthreads();
  }
  atomicAdd(&count, in[threadIdx.x]);  // atomic_after_store
  __syncthreads();
  out[threadIdx.x] = count;
}

__global__ void all_store_the_same(const int* in, int* out) {
  __shared__ volatile int value;
  value = in[5];
  out[threadIdx.x] = value;
}

__global__ void neighbouring_bytes(const int* in, int* out) {
  __shared__ unsigned char flags[4];
  flags[threadIdx.x / warpSize] = in[threadIdx.x / warpSize];
  __syncthreads();
  out[threadIdx.x] = flags[threadIdx.x / warpSize];
}

__global__ void hand_over_by_flag(const int* in, int* out) {
  __shared__ int data;
  __shared__ int is_ready;
  is_ready = 0;
  __syncthreads();
  if (threadIdx.x == 0) {
    data = in[9];
    __atomic_store_n(&is_ready, 1, __ATOMIC_RELEASE);
  }
  __builtin_amdgcn_wave_barrier();
  while (__atomic_load_n(&is_ready, __ATOMIC_ACQUIRE) == 0) {
  }
  out[threadIdx.x] = data;
}

__global__ void store_past_shared(const int* in, int* out) {
  __shared__ int slots[100];
  slots[in[threadIdx.x]] = 1 + in[1];  // past_shared_memory
  __syncthreads();
  out[threadIdx.x] = slots[in[0]];
}

__device__ __attribute__((noinline)) int through_the_stack(int value, int index) {
  volatile int kept[8];
  kept[index % 8] = value;
  return kept[index % 8];
}

enum class use : unsigned char { none, output, address, branch, spilled, relayed };

/// Only the first 100 slots are written.
template <use Use>
__global__ void read_every_slot(const int* in, int* out) {
  __shared__ int slots[128];
  __shared__ int relay[128];
  if (threadIdx.x < 100) {
    slots[threadIdx.x] = in[threadIdx.x];
  }
  __syncthreads();
  int value = slots[127 - threadIdx.x];  // unwritten
  asm volatile("" : "+v"(value));
  if (Use == use::relayed) {
    relay[threadIdx.x] = value;
    __syncthreads();
    value = relay[127 - threadIdx.x];
  }
  value = Use == use::spilled ? through_the_stack(value, in[threadIdx.x]) : value;
  if (Use == use::address) {
    out[value & 127] = 1;
  } else if (Use == use::branch) {
    if (__any(value > 1000)) {
      printf("a large value\n");
    }
  } else {
    out[threadIdx.x] = Use == use::none ? value * (in[threadIdx.x] >= 28 ? in[1] : in[0]) : value;
  }
}

__global__ void read_past_shared(const int* in, int* out) {
  __shared__ int slots[128];
  slots[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[in[threadIdx.x] + 1];  // out_of_range
}

template <bool IsGuarded>
__global__ void shuffle_from_the_next(const int* in, int* out) {
  if (threadIdx.x < 10) {
    const int next = __shfl_down(in[threadIdx.x], 1);  // inactive_lane
    out[threadIdx.x] = !IsGuarded || threadIdx.x < 9 ? next : 0;
  }
}

__global__ void wait_for_four_waves(const int* /*in*/, int* out) {
  __shared__ int arrived;
  arrived = 0;
  __syncthreads();
  if (threadIdx.x % warpSize == 0) {
    atomicAdd(&arrived, 1);
  }
  while (__atomic_load_n(&arrived, __ATOMIC_ACQUIRE) < 4) {  // endless_wait
  }
  out[threadIdx.x] = 1;
}

__global__ void wait_for_nobody(const int* in, int* out) {
  while (__atomic_load_n(in, __ATOMIC_RELAXED) == 0) {  // endless_wait_on_memory
  }
  out[threadIdx.x] = 1;
}

/// libstdc++ cannot demangle its name.
template <int Threads = 64, std::enable_if_t<Threads != 0, int> = 0>
__global__ void __launch_bounds__(Threads) bounded(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x];
}

/// The order of the sum depends on the width.
template <class T>
__global__ void sum_rows(const int* in, T* out) {
  float sum = 0;
  for (int at = threadIdx.x; at < 2048; at += warpSize) {
    sum += 1000.0F / static_cast<float>(in[at] + blockIdx.x + 3) * (at % 3 == 0 ? -1.0F : 1.0F);
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor(sum, distance);
  }
  out[blockIdx.x] = T(sum);
}

/// Each lane's part is rounded to T.
template <class T>
__global__ void sum_coarsely(const int* in, T* out) {
  float part = 0;
  for (int at = threadIdx.x; at < 256; at += warpSize) {
    part += 1000.0F / static_cast<float>(in[at] + blockIdx.x + 300);
  }
  auto sum = static_cast<float>(T(part));
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor(sum, distance);
  }
  out[blockIdx.x] = T(sum);
}

template <class From, class To>
__global__ void widen(const From* in, To* out) {
  out[threadIdx.x] = static_cast<To>(static_cast<float>(in[threadIdx.x])) * 3;
}

/// The lanes that skip the branch keep their float.
__global__ void clear_some(const int* in, int* out) {
  float sum = 0;
  for (int first = 0; first < warpSize; ++first) {
    for (int at = first; at < 256; at += warpSize) {
      sum += 1000.0F / static_cast<float>(in[at] + threadIdx.x + 3);
    }
  }
  if (in[threadIdx.x] % 8 == 0) {
    atomicAdd(out + in[threadIdx.x] + 1024, 1);
    sum = 0;
  }
  reinterpret_cast<float*>(out)[threadIdx.x] = sum;
}

/// Every thread reads the same address, so the load is a scalar one.
template <class T>
__global__ void spread(const T* __restrict__ in, T* __restrict__ out) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = in[blockIdx.x];
}

struct alignas(8) candidate {
  float score;
  int index;
};

/// One instruction stores both members, in shared memory and then in global memory.
__global__ void store_candidates(const int* in, int* out) {
  __shared__ candidate all[64];
  if (threadIdx.x < 64) {
    all[threadIdx.x] = {in[threadIdx.x] / 3.0F, static_cast<int>(threadIdx.x % warpSize)};
  }
  __syncthreads();
  if (threadIdx.x < 64) {
    reinterpret_cast<candidate*>(out)[threadIdx.x] = all[threadIdx.x ^ 1];  // index_beside_score
  }
}

__global__ void take_the_first(const int* in, int* out) {
  const int first = __shfl(in[threadIdx.x], 0);  // earlier_kernel
  if (threadIdx.x % 32 == 0) {
    out[threadIdx.x / 32] = first;
  }
}

template <int Lanes>
__global__ void fill_by_width(int* out, int value) {
  out[threadIdx.x] = value + threadIdx.x / Lanes * Lanes + threadIdx.x % warpSize % Lanes;
}

__global__ void store_lane(int* out) {
  const int lane = threadIdx.x % warpSize;
  out[threadIdx.x] = lane;  // managed_result copied_result reused_result fatal_result
}

__global__ void one_for_each_wave(int* out) {
  out[threadIdx.x / warpSize] = 0;  // unwritten_result
}

int* numbers() {
  std::vector<int> values(2048);
  std::iota(values.begin(), values.end(), 0);
  return to_device(values);
}

/// Whatever the result is, the program ends well.
int read_back(const void* results, std::size_t bytes) {
  std::vector<char> copy(bytes);
  must(hipMemcpy(copy.data(), results, bytes, hipMemcpyDeviceToHost));
  return 0;
}

template <kernel Kernel>
int run() {
  int* const out = zeros(128);
  Kernel<<<1, 128>>>(numbers(), out);
  static_cast<void>(hipGetLastError());
  return read_back(out, 512);
}

template <class T>
int sums() {
  T* const out = to_device(std::vector<T>(2000));
  sum_rows<<<2000, device_lanes()>>>(numbers(), out);
  return read_back(out, 2000 * sizeof(T));
}

template <class From, class To>
int widened_sums() {
  From* const totals = to_device(std::vector<From>(1000));
  To* const out = to_device(std::vector<To>(1000));
  sum_coarsely<<<1000, device_lanes()>>>(numbers(), totals);
  widen<<<1, 1000>>>(totals, out);
  return read_back(out, 1000 * sizeof(To));
}

int partly_cleared() {
  int* const out = zeros(2048);
  clear_some<<<1, 128>>>(numbers(), out);
  return read_back(out, 512);
}

int spread_sums() {
  float* const totals = to_device(std::vector<float>(200));
  float* const out = to_device(std::vector<float>(400));
  sum_rows<<<200, device_lanes()>>>(numbers(), totals);
  spread<<<200, 2>>>(totals, out);
  return read_back(out, 400 * sizeof(float));
}

int earlier_kernel() {
  int* const firsts = zeros(4);
  int* const out = zeros(8);
  take_the_first<<<1, 128>>>(numbers(), firsts);
  spread<<<4, 2>>>(firsts, out);
  return read_back(out, 8 * sizeof(int));
}

int kernels_by_width() {
  int* const out = zeros(128);
  if (device_lanes() == 64) {
    read_back(zeros(3), 12);
    fill_by_width<64><<<1, 128>>>(out, 5);
  } else {
    fill_by_width<32><<<1, 128>>>(out, 1);
    fill_by_width<32><<<1, 128>>>(out, 5);
  }
  return read_back(out, 512);
}

int different_inputs() {
  int* const out = zeros(64);
  bounded<<<1, 64>>>(to_device(std::vector<int>(64, device_lanes())), out);
  return read_back(out, 256);
}

int* managed_numbers() {
  int* out = nullptr;
  must(hipMallocManaged(&out, 512));
  return out;
}

int managed_result() {
  store_lane<<<1, 128>>>(managed_numbers());
  must(hipStreamSynchronize(nullptr));
  return 0;
}

int reused_result() {
  int* const out = managed_numbers();
  store_lane<<<1, 128>>>(out);
  must(hipDeviceSynchronize());
  fill_by_width<32><<<1, 128>>>(out, 5);
  must(hipDeviceSynchronize());
  return 0;
}

int fatal_result() {
  int* const out = managed_numbers();
  store_lane<<<1, 128>>>(out);
  must(hipDeviceSynchronize());
  if (out[32] != 0) {
    std::abort();
  }
  return 0;
}

int waits_by_width() {
  int* const out = managed_numbers();
  for (int left = 64 / device_lanes(); left > 0; --left) {
    fill_by_width<32><<<1, 128>>>(out, left);
    must(hipDeviceSynchronize());
  }
  return 0;
}

int copied_result() {
  int* const out = zeros(128);
  int* const copy = zeros(128);
  store_lane<<<1, 128>>>(out);
  must(hipMemcpy(copy, out, 512, hipMemcpyDeviceToDevice));
  return read_back(copy, 512);
}

int unwritten_result() {
  int* out = nullptr;
  must(hipMalloc(&out, 16));
  one_for_each_wave<<<1, 128>>>(out);
  return read_back(out, 16);
}

}  // namespace

int main(int count, char** words) {
  return run_scenario(count, words,
                      {{"store_after_load", run<reuse_a_tile<false>>},
                       {"right.tile", run<reuse_a_tile<true>>},
                       {"atomic_after_store", run<count_threads<false>>},
                       {"right.atomics", run<count_threads<true>>},
                       {"right.same_value", run<all_store_the_same>},
                       {"right.bytes", run<neighbouring_bytes>},
                       {"right.flag", run<hand_over_by_flag>},
                       {"past_shared_memory", run<store_past_shared>},
                       {"right.discarded", run<read_every_slot<use::none>>},
                       {"unwritten.output", run<read_every_slot<use::output>>},
                       {"unwritten.address", run<read_every_slot<use::address>>},
                       {"unwritten.branch", run<read_every_slot<use::branch>>},
                       {"unwritten.spilled", run<read_every_slot<use::spilled>>},
                       {"unwritten.relayed", run<read_every_slot<use::relayed>>},
                       {"out_of_range", run<read_past_shared>},
                       {"inactive_lane", run<shuffle_from_the_next<false>>},
                       {"right.guarded_shuffle", run<shuffle_from_the_next<true>>},
                       {"endless_wait", run<wait_for_four_waves>},
                       {"endless_wait_on_memory", run<wait_for_nobody>},
                       {"over_the_bound", run<bounded<>>},
                       {"alike.f32", sums<float>},
                       {"alike.f16", sums<__half>},
                       {"alike.bf16", sums<__hip_bfloat16>},
                       {"alike.spread", spread_sums},
                       {"alike.f32_in_f64", widened_sums<float, double>},
                       {"alike.f16_in_f32", widened_sums<__half, float>},
                       {"alike.bf16_in_f32", widened_sums<__hip_bfloat16, float>},
                       {"alike.partly_cleared", partly_cleared},
                       {"earlier_kernel", earlier_kernel},
                       {"index_beside_score", run<store_candidates>},
                       {"alike.kernels_by_width", kernels_by_width},
                       {"different_inputs", different_inputs},
                       {"managed_result", managed_result},
                       {"reused_result", reused_result},
                       {"fatal_result", fatal_result},
                       {"alike.waits_by_width", waits_by_width},
                       {"copied_result", copied_result},
                       {"unwritten_result", unwritten_result}});
}
