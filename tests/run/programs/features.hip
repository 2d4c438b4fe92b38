// Correct programs, each using one part of HIP. All print "wrong 0".
#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>

#include <cmath>

#include "scenario.h"

namespace {

__global__ void add_index(int* values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] += blockIdx.x * blockDim.x + threadIdx.x;
}

int once(int index) { return index; }
int twice(int index) { return 2 * index; }

__global__ void coordinates(int* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] += thread + 105 * block;
}

int three_dimensions() {
  int* const out = zeros(24 * 105);
  coordinates<<<dim3(2, 3, 4), dim3(7, 5, 3)>>>(out);
  return count_wrong(out, 24 * 105, once);
}

__global__ void greet(const int* in, int* out) {
  if (threadIdx.x % 40 == 0) {
    printf("thread %d says %s %.1f\n", in[threadIdx.x], "hello", 2.5);
  }
  out[threadIdx.x] = in[threadIdx.x];
}

// NOLINTNEXTLINE(misc-no-recursion)
__host__ __device__ __attribute__((noinline)) int fibonacci(int n) {
  return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ __attribute__((noinline)) int negated(int n) { return -n; }
__device__ int (*functions[])(int) = {fibonacci, negated};

__global__ void call_through_pointers(const int* in, int* out) {
  out[threadIdx.x] = functions[in[threadIdx.x] % 2](in[threadIdx.x] % 9);
}

__device__ __attribute__((noinline)) int third_of(const int* values) { return values[2]; }

/// One function reads the stack, shared memory or global memory, by the lane.
__global__ void flat_pointers(const int* in, int* out) {
  __shared__ int shared[64];
  int local[100];
  for (int i = 0; i < 100; ++i) {
    local[(i + in[threadIdx.x]) % 100] = (i + in[threadIdx.x]) % 100 + 1000;
  }
  shared[threadIdx.x] = threadIdx.x + 2000;
  __syncthreads();
  const int* const places[] = {in, local, shared};
  out[threadIdx.x] = third_of(places[in[threadIdx.x] % 3] + threadIdx.x / 2);
}

__global__ void use_the_heap(const int* in, int* out) {
  volatile int* const cell = static_cast<int*>(malloc(sizeof(int)));
  *cell = in[threadIdx.x];
  out[threadIdx.x] = *cell;
  free(const_cast<int*>(cell));
}

__global__ void histogram(int* counts) {
  extern __shared__ int local[];
  local[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&local[threadIdx.x % 4], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], local[threadIdx.x]);
}

int atomics_across_blocks() {
  int* const counts = zeros(128);
  histogram<<<2000, 128, 128 * sizeof(int)>>>(counts);
  return count_wrong(counts, 128, [](int i) { return i < 4 ? 2000 * 32 : 0; });
}

__global__ void wait_for_the_next_block(int* done) {
  while (blockIdx.x + 1 < gridDim.x && atomicAdd(&done[blockIdx.x + 1], 0) == 0) {
  }
  atomicExch(&done[blockIdx.x], 1);
}

int blocks_wait_for_later_ones() {
  int* const done = zeros(20);
  wait_for_the_next_block<<<20, 1>>>(done);
  return count_wrong(done, 20, [](int) { return 1; });
}

__global__ void reverse_across_grid(int* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  values[grid.thread_rank()] = grid.thread_rank();
  grid.sync();
  const int mirrored = values[grid.size() - 1 - grid.thread_rank()];
  grid.sync();
  values[grid.thread_rank()] = mirrored;
}

int grid_barrier() {
  int* values = zeros(1024);
  void* arguments[] = {&values};
  must(hipLaunchCooperativeKernel(reverse_across_grid, 8, 128, arguments, 0, nullptr));
  return count_wrong(values, 1024, [](int i) { return 1023 - i; });
}

__host__ __device__ int mathematics(int n) {
  const double x = 1e15 * n + 0.5;
  const float y = static_cast<float>(n) * 0.37F;
  const double sum =
      sin(x) + std::sqrt(x) / (x + 1) + log(x) + pow(y, 0.3) + tanhf(y) + erff(y) + cosf(1e9F * y);
  return static_cast<int>(100 * sum) + static_cast<int>((1LL << 40) / (n + 3) % 1000) +
         1000000 / (n + 1);
}

__global__ void use_mathematics(const int* in, int* out) {
  out[threadIdx.x] = mathematics(in[threadIdx.x]);
}

__global__ void narrow_floats(const int* in, int* out) {
  const auto value = static_cast<float>(in[threadIdx.x]);
  const __half2 both =
      __hfma2(__floats2half2_rn(value, -value), __float2half2_rn(2), __float2half2_rn(1));
  out[threadIdx.x] = static_cast<int>(__low2float(both) - __high2float(both) +
                                      __bfloat162float(__float2bfloat16(value)));
}

__constant__ int table[64];
__managed__ int managed_base;

__global__ void read_globals(const int* /*in*/, int* out) {
  out[threadIdx.x] = table[threadIdx.x] + managed_base;
}

int global_variables() {
  std::vector<int> values(64, 5);
  must(hipMemcpyToSymbol(table, values.data(), sizeof table));
  managed_base = 7;
  return run_block(read_globals, 64, 64, [](int) { return 12; });
}

int kinds_of_memory() {
  std::vector<int> registered(64);
  int* pinned = nullptr;
  int* managed = nullptr;
  int* pooled = nullptr;
  must(hipHostRegister(registered.data(), 256, hipHostRegisterDefault));
  must(hipHostMalloc(&pinned, 256));
  must(hipMallocManaged(&managed, 256));
  must(hipMallocAsync(&pooled, 256, nullptr));
  int* from = registered.data();
  for (int* to : {pinned, managed, pooled}) {
    add_index<<<1, 64>>>(from);
    must(hipMemcpyAsync(to, from, 256, hipMemcpyDefault));
    from = to;
  }
  const int status = count_wrong(pooled, 64, [](int i) { return 3 * i; });
  must(hipFreeAsync(pooled, nullptr));
  must(hipHostUnregister(registered.data()));
  return status;
}

/// One piece of memory at two adjoining addresses.
int virtual_memory() {
  constexpr std::size_t words = 1 << 19;
  constexpr std::size_t bytes = 4 * words;
  hipMemAllocationProp kind{};
  kind.type = hipMemAllocationTypePinned;
  kind.location.type = hipMemLocationTypeDevice;
  const hipMemAccessDesc access{kind.location, hipMemAccessFlagsProtReadWrite};
  hipMemGenericAllocationHandle_t handle{};
  void* range = nullptr;
  must(hipMemCreate(&handle, bytes, &kind, 0));
  must(hipMemAddressReserve(&range, 2 * bytes, 0, nullptr, 0));
  int* const views[] = {static_cast<int*>(range), static_cast<int*>(range) + words};
  for (int* view : views) {
    must(hipMemMap(view, bytes, 0, handle, 0));
    must(hipMemSetAccess(view, bytes, &access, 1));
    add_index<<<1, 64>>>(view);
  }
  return count_wrong(views[0], 64, twice);
}

int large_and_pitched_copies() {
  constexpr int side = 1500;
  std::vector<int> values(side * side);
  std::iota(values.begin(), values.end(), 0);
  int* const whole = to_device(values);
  must(hipMemcpy2D(values.data(), 400, whole + 7, side * sizeof(int), 400, side,
                   hipMemcpyDeviceToHost));
  return count_wrong(values.data(), 100 * side, [](int i) { return i / 100 * side + 7 + i % 100; });
}

int streams_events_and_graphs() {
  int* const values = zeros(256);
  hipStream_t first = nullptr;
  hipStream_t second = nullptr;
  hipEvent_t done = nullptr;
  hipGraph_t graph = nullptr;
  hipGraphExec_t ready = nullptr;
  must(hipStreamCreate(&first));
  must(hipStreamCreate(&second));
  must(hipEventCreate(&done));
  must(hipStreamBeginCapture(first, hipStreamCaptureModeGlobal));
  add_index<<<2, 128, 0, first>>>(values);
  must(hipStreamEndCapture(first, &graph));
  must(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  must(hipGraphLaunch(ready, first));
  must(hipEventRecord(done, first));
  must(hipStreamWaitEvent(second, done));
  add_index<<<2, 128, 0, second>>>(values);
  bool was_called = false;
  must(
      hipLaunchHostFunc(second, [](void* flag) { *static_cast<bool*>(flag) = true; }, &was_called));
  must(hipStreamSynchronize(second));
  return count_wrong(values, 256, [&](int i) { return was_called ? 2 * i : -1; });
}

__global__ void store_width(int* out) { *out = __popcll(__ballot(1)); }

int each_device() {
  int count = 0;
  must(hipGetDeviceCount(&count));
  int* const widths = zeros(count);
  std::vector<int> reported(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    hipDeviceProp_t properties{};
    must(hipSetDevice(ordinal));
    must(hipGetDeviceProperties(&properties, ordinal));
    std::printf("%s %d\n", properties.gcnArchName, reported[ordinal] = properties.warpSize);
    int* const own = zeros(1);
    store_width<<<1, 64>>>(own);
    must(hipMemcpyPeer(widths + ordinal, 0, own, ordinal, sizeof(int)));
    must(hipDeviceSynchronize());
  }
  return count_wrong(widths, count, [&](int ordinal) { return reported[ordinal]; });
}

int too_large_an_allocation() {
  void* memory = nullptr;
  const int error = hipMalloc(&memory, std::size_t{1} << 50);
  return count_wrong(&error, 1, [](int) { return hipErrorOutOfMemory; });
}

}  // namespace

int main(int count, char** words) {
  return run_scenario(
      count, words,
      {{"three_dimensions", three_dimensions},
       {"printf", [] { return run_block(greet, 96, 96, once); }},
       {"calls",
        [] {
          return run_block(call_through_pointers, 64, 64,
                           [](int i) { return i % 2 == 0 ? fibonacci(i % 9) : -(i % 9); });
        }},
       {"flat_pointers",
        [] {
          return run_block(flat_pointers, 64, 64, [](int i) { return 1000 * (i % 3) + i / 2 + 2; });
        }},
       {"heap", [] { return run_block(use_the_heap, 64, 64, once); }},
       {"atomics_across_blocks", atomics_across_blocks},
       {"blocks_wait_for_later_ones", blocks_wait_for_later_ones},
       {"grid_barrier", grid_barrier},
       {"mathematics", [] { return run_block(use_mathematics, 128, 128, mathematics); }},
       {"narrow_floats",
        [] { return run_block(narrow_floats, 128, 128, [](int i) { return 5 * i; }); }},
       {"global_variables", global_variables},
       {"kinds_of_memory", kinds_of_memory},
       {"virtual_memory", virtual_memory},
       {"large_and_pitched_copies", large_and_pitched_copies},
       {"streams_events_and_graphs", streams_events_and_graphs},
       {"each_device", each_device},
       {"too_large_an_allocation", too_large_an_allocation}});
}
