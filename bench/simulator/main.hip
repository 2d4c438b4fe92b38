// What a plain HIP GEMV costs on the simulator, and how that grows with the grid.
#include <hip/hip_runtime.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

namespace {

constexpr int size = 4096;
constexpr int block = 256;

// Rows beyond the matrix wrap round, so that a larger grid needs no more data.
__device__ float partial_sum(const float* matrix, const float* x, int row, int first, int stride) {
  float sum = 0;
  for (int column = first; column < size; column += stride) {
    sum += matrix[row % size * size + column] * x[column];
  }
  return sum;
}

__global__ void wave_a_row(const float* matrix, const float* x, float* y) {
  const auto thread = static_cast<int>(blockIdx.x * block + threadIdx.x);
  float sum = partial_sum(matrix, x, thread / warpSize, thread % warpSize, warpSize);
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_down(sum, distance);
  }
  if (thread % warpSize == 0) {
    atomicExch(&y[thread / warpSize % size], sum);
  }
}

__global__ void block_a_row(const float* matrix, const float* x, float* y) {
  __shared__ float sums[block];
  const auto thread = static_cast<int>(threadIdx.x);
  sums[thread] = partial_sum(matrix, x, static_cast<int>(blockIdx.x), thread, block);
  for (int distance = block / 2; distance > 0; distance /= 2) {
    __syncthreads();
    if (thread < distance) {
      sums[thread] += sums[thread + distance];
    }
  }
  if (thread == 0) {
    atomicExch(&y[blockIdx.x % size], sums[0]);
  }
}

/// Small whole numbers, whose sums are exact in any order.
struct problem {
  std::vector<float> matrix = std::vector<float>(std::size_t{size} * size);
  std::vector<float> x = std::vector<float>(size);
  std::vector<float> expected = std::vector<float>(size);

  problem() {
    for (int i = 0; i < size * size; ++i) {
      x[i % size] = static_cast<float>(i % size % 7);
      matrix[i] = static_cast<float>(i % 1009 % 13);
      expected[i / size] += matrix[i] * x[i % size];
    }
  }
};

using gemv = void (*)(const float*, const float*, float*);

void time_rows(const problem& data, const char* name, gemv kernel, int threads_a_row, int rows) {
  std::array<double, 3> elapsed{};
  std::array<double, 3> cpu{};
  for (std::size_t run = 0; run < elapsed.size(); ++run) {
    std::vector<float> y(size);
    const std::clock_t cpu_start = std::clock();
    const auto start = std::chrono::steady_clock::now();
    hipLaunchKernelGGL(kernel, rows * threads_a_row / block, block, 0, nullptr, data.matrix.data(),
                       data.x.data(), y.data());
    elapsed[run] = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    cpu[run] = static_cast<double>(std::clock() - cpu_start) / CLOCKS_PER_SEC;
    if (hipDeviceSynchronize() != hipSuccess || y != data.expected) {
      std::fprintf(stderr, "%s gave a wrong result\n", name);
      std::exit(1);
    }
  }
  std::sort(elapsed.begin(), elapsed.end());
  std::sort(cpu.begin(), cpu.end());
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  std::printf("  %-14s %6d %10.3f %8.3f %14.1f %9.1f\n", name, rows, elapsed[1], cpu[1],
              cpu[1] * 1e6 / rows, static_cast<double>(usage.ru_maxrss) / 1024);
}

}  // namespace

int main() {
  const problem data;
  hipDeviceProp_t device{};
  for (int ordinal = 0; hipGetDeviceProperties(&device, ordinal) == hipSuccess; ++ordinal) {
    hipSetDevice(ordinal);
    std::printf("%s, %d host threads, %d columns, medians of 3\n", device.gcnArchName,
                device.multiProcessorCount, size);
    std::puts("  kernel           rows  elapsed s    CPU s  CPU us a row  peak MiB");
    for (const int rows : {size, 4 * size, 16 * size}) {
      time_rows(data, "a wave a row", wave_a_row, device.warpSize, rows);
    }
    time_rows(data, "a block a row", block_a_row, block, size);
  }
}
