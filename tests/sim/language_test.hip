// The kernel language's syntax, as programs really write it.
#include <string>

#include "kernel_test.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(Language, kernel_test);

template <class T, int Factor = 1>
__global__ void __launch_bounds__(256, 2) fill(T* __restrict__ out, T value, int extra = 0) {
  value += extra;  // Each thread has its own copy.
  out[threadIdx.x] = value * Factor;
}

template <class... Values>
__global__ void fill_with_sum(word* out, Values... values) {
  out[threadIdx.x] = (values + ...);
}

template <class Call>
__global__ void apply(word* out, Call call) {
  out[threadIdx.x] = call(threadIdx.x);
}

#ifdef WARPSAFE_SIM_TRANSLATED
__global__ void shared_keeps_its_type() {
  __shared__ int tile[48];
  static_assert(std::is_same_v<decltype(tile), int[48]>);
  {
    const long& tile = 0;
    static_assert(std::is_same_v<decltype(tile), const long&>);
  }
}
#endif

TEST_P(Language, LaunchesResolveAsCallsDo) {
  device_array<word> out{std::vector<word>(2)};
  const auto expect_filled = [&](word value) {
    EXPECT_EQ(out.read(), std::vector<word>(2, value));
  };
  hipLaunchKernelGGL(HIP_KERNEL_NAME(fill<word, 2>), 1, 2, 0, nullptr, out.data(), 3, 1);
  expect_filled(8);
  hipLaunchKernelGGL((fill<word, 3>), dim3(1, 1), dim3(2), 0, nullptr, out.data(), 3, 0);
  expect_filled(9);

  word* pointer = out.data();
  word value = 5;
  int extra = 1;
  void* arguments[] = {static_cast<void*>(&pointer), &value, &extra};
  must(hipLaunchKernel(fill<word>, 1, 2, arguments));
  expect_filled(6);

#ifdef WARPSAFE_SIM_TRANSLATED  // A linter sees the file as plain C++.
  // clang-format off
  fill<<<1, 2>>>(out.data(), word{4});
  expect_filled(4);
  if (extra > 0) ::warp::test::fill<word, 1 << 2> << <4 >> 2,
      dim3{2, 1}, 0, 0 >> >(out.data(), 5, std::string("<<<").size()); else FAIL();
  expect_filled(32);
  must(hipLaunchKernel(reinterpret_cast<const void*>(fill<word, 2>), 1, 2, arguments));
  expect_filled(12);
  must(hipLaunchKernel((void*)&fill<word, 3>, 1, 2, arguments, 0, hipStreamDefault));
  expect_filled(18);
  fill_with_sum<<<1, 2>>>(out.data(), 1, 2U, char{4});
  expect_filled(7);
  apply<<<1, 2>>>(out.data(), [=] __device__(int t) { return __shfl(t, 1) + value; });
  expect_filled(6);
  const struct { void (*kernels[1])(word*, word, int); } table{{fill<word>}};
  table.kernels[0]<<<1, 2>>>(out.data(), 11, 0);
  expect_filled(11);
  // clang-format on
#endif
}

__global__ void number_threads(unsigned* out) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  out[block * blockDim.x * blockDim.y * blockDim.z + thread] += block * 100 + __lane_id();
}

TEST_P(Language, GridsAndBlocksHaveThreeDimensions) {
  device_array<unsigned> out{std::vector<unsigned>(24 * 105)};
  hipLaunchKernelGGL(number_threads, dim3(2, 3, 4), dim3(3, 5, 7), 0, nullptr, out.data());
  const std::vector<unsigned> found = out.read();
  for (unsigned i = 0; i < found.size(); ++i) {
    ASSERT_EQ(found[i], i / 105 * 100 + i % 105 % lanes()) << i;
  }
}

template <class T, int Count>
__device__ __forceinline__ T mirror(T value) {
  static __shared__ T values[Count];
  values[threadIdx.x] = value;
  __syncthreads();
  return values[Count - 1 - threadIdx.x];
}

__global__ void every_kind_of_shared(word* out) {
  struct pair {
    int first, second;
  };
  __shared__ pair grid[2][48], single;  // NOLINT(readability-isolate-declaration)
  __shared__ __align__(64) char aligned[3];
  // NOLINTNEXTLINE(clang-diagnostic-undefined-internal): the launch provides it.
  extern __shared__ __align__(16) unsigned char bytes[];
  // NOLINTNEXTLINE(readability-redundant-declaration)
  extern __shared__ __align__(16) unsigned char bytes[];
  HIP_DYNAMIC_SHARED(int, numbers)
  static_assert(sizeof grid == 96 * sizeof(pair));

  const auto t = static_cast<int>(threadIdx.x);
  grid[t / 48][t % 48] = {t, 2 * t};
  numbers[t] = 3 * t;
  if (t == 5) {
    single.second = 1000;
  }
  const int mirrored = mirror<int, 96>(t) + mirror<short, 96>(1);
  out[t] = mirrored + grid[1][0].second + single.second + reinterpret_cast<int*>(bytes)[95 - t] +
           reinterpret_cast<std::uintptr_t>(aligned) % 64;
}

TEST_P(Language, SharedMemoryComesInEveryForm) {
  expect_each(
      every_kind_of_shared, 96, [](int t) { return 4 * (95 - t) + 1 + 96 + 1000; },
      96 * sizeof(int));
}

__global__ void count_at_barriers(word* out) {
  const int count = __syncthreads_count(threadIdx.x % 3 == 0 ? 7 : 0);
  const int all = __syncthreads_and(1) * 2 + __syncthreads_and(threadIdx.x != 99 ? 1 : 0);
  const int any = __syncthreads_or(0) * 2 + __syncthreads_or(threadIdx.x == 99 ? 1 : 0);
  out[threadIdx.x] = count * 100 + all * 10 + any;
}

TEST_P(Language, BarriersCount) {
  expect_each(count_at_barriers, 100, [](int /*t*/) { return 3421; });
}

__constant__ int table[4];
__device__ word total;

__global__ void add_up_table(word* /*out*/) { atomicAdd(&total, table[threadIdx.x % 4]); }

TEST_P(Language, SymbolsAreCopiedWithinTheirBounds) {
  const int values[] = {1, 20, 300, 4000};
  word sum = 0;
  must(hipMemcpyToSymbol(HIP_SYMBOL(table), values, sizeof values));
  must(hipMemcpyToSymbol(total, &sum, sizeof sum));
  run(add_up_table, 8);
  must(hipMemcpyFromSymbol(&sum, total, sizeof sum));
  EXPECT_EQ(sum, 2 * 4321U);
  EXPECT_EQ(hipMemcpyToSymbol(table, values, sizeof values, 4), hipErrorInvalidValue);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidValue);
}

__global__ void use_half_the_shared_memory(word* out) {
  __shared__ char half[32768];
  half[threadIdx.x] = 1;
  out[threadIdx.x] = static_cast<unsigned char>(half[threadIdx.x]);
}

TEST_P(Language, ALaunchOverALimitIsRefused) {
  device_array<word> out{std::vector<word>(512)};
  hipLaunchKernelGGL(fill<word>, 1, 257, 0, nullptr, out.data(), 1, 0);
  EXPECT_EQ(hipGetLastError(), hipErrorLaunchFailure);
  hipLaunchKernelGGL(count_at_barriers, 1, dim3(32, 33), 0, nullptr, out.data());
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidConfiguration);
  hipLaunchKernelGGL(count_at_barriers, 0, 32, 0, nullptr, out.data());
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidConfiguration);
  hipLaunchKernelGGL(use_half_the_shared_memory, 1, 32, 32769, nullptr, out.data());
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidValue);
  EXPECT_EQ(out.read(), std::vector<word>(512));
  expect_each(use_half_the_shared_memory, 32, [](int /*t*/) { return 1; }, 32768);
}

}  // namespace
}  // namespace warp::test
