// Usage: PROGRAM EXAMPLE
// The faults of docs/porting.md. Each is right at one width; with -DREPAIRED, at both.
#include <cstring>

#include "check.h"

namespace {

/// Sums rows of 32 numbers.
__global__ void reduce_rows_of_32(const int* numbers, int* results) {
  int sum = numbers[threadIdx.x];
#ifndef REPAIRED
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
#else
  for (int distance = 16; distance > 0; distance /= 2) {
#endif
    sum += __shfl_xor(sum, distance);
  }
  if (threadIdx.x % 32 == 0) {
    results[threadIdx.x / 32] = sum;
  }
}

/// Sums rows of 64 numbers.
__global__ void reduce_rows_of_64(const int* numbers, int* results) {
  int sum = numbers[threadIdx.x];
#ifndef REPAIRED
  const int lanes = 64;
#else
  const int lanes = warpSize;
#endif
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    sum += __shfl_xor(sum, distance);
  }
  if (threadIdx.x % lanes == 0) {
    atomicAdd(&results[threadIdx.x / 64], sum);
  }
}

/// Counts the multiples of 3.
__global__ void count_votes(const int* numbers, int* results) {
#ifndef REPAIRED
  const unsigned votes = __ballot(numbers[threadIdx.x] % 3 == 0 ? 1 : 0);
  const auto count = __popc(votes);
#else
  const unsigned long long votes = __ballot(numbers[threadIdx.x] % 3 == 0 ? 1 : 0);
  const auto count = __popcll(votes);
#endif
  if (threadIdx.x % warpSize == 0) {
    atomicAdd(results, static_cast<int>(count));
  }
}

/// Gives each number the first of its row of 32.
__global__ void broadcast(const int* numbers, int* results) {
#ifndef REPAIRED
  results[threadIdx.x] = __shfl(numbers[threadIdx.x], 0);
#else
  results[threadIdx.x] = __shfl(numbers[threadIdx.x], 0, 32);
#endif
}

/// Swaps neighbours.
__global__ void full_mask(const int* numbers, int* results) {
#ifndef REPAIRED
  const unsigned long long everyone = 0xffffffff;
#else
  const unsigned long long everyone = ~0ULL;
#endif
  results[threadIdx.x] = __shfl_xor_sync(everyone, numbers[threadIdx.x], 1);
}

/// Finds the smallest of 96 numbers, which is 100.
__global__ void half_a_wave(const int* numbers, int* results) {
#ifndef REPAIRED
  if (threadIdx.x >= 96) {
    return;
  }
  int smallest = 100 + numbers[threadIdx.x];
#else
  int smallest = threadIdx.x < 96 ? 100 + numbers[threadIdx.x] : INT_MAX;
#endif
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    smallest = min(smallest, __shfl_xor(smallest, distance));
  }
  if (threadIdx.x % warpSize == 0) {
    atomicMax(results, 1000 - smallest);
  }
}

/// Gives each thread the first number of its wave.
__global__ void slot_for_each_wave(const int* numbers, int* results) {
#ifndef REPAIRED
  __shared__ int slots[256 / 64];
#else
  __shared__ int slots[256 / 32];
#endif
  if (threadIdx.x % warpSize == 0) {
    slots[threadIdx.x / warpSize] = numbers[threadIdx.x];
  }
  __syncthreads();
  results[threadIdx.x] = slots[threadIdx.x / warpSize];
}

/// Reverses 64 numbers.
__global__ void exchange(const int* numbers, int* results) {
  __shared__ int row[64];
  row[threadIdx.x] = numbers[threadIdx.x];
#ifndef REPAIRED
  __syncwarp();
#else
  __syncthreads();
#endif
  results[threadIdx.x] = row[63 - threadIdx.x];
}

/// Gives each thread the last of 64 numbers.
__global__ void skipped_barrier(const int* numbers, int* results) {
  __shared__ int row[64];
#ifndef REPAIRED
  if (static_cast<int>(threadIdx.x) >= warpSize) {
    return;
  }
#endif
  row[threadIdx.x] = numbers[threadIdx.x];
  __syncthreads();
  results[threadIdx.x] = row[63];
}

/// Copies 1024 numbers.
__global__ void waves_a_block(const int* numbers, int* results) {
  results[threadIdx.x] = numbers[threadIdx.x];
}

}  // namespace

int main(int argc, char** argv) {
#ifndef REPAIRED
  const int threads = 32 * device_lanes();
#else
  const int threads = 1024;
#endif
  const example examples[] = {
      {"reduce_rows_of_32", reduce_rows_of_32, 128, 4,
       [](int row) { return sum_of(32 * row, 32); }},
      {"reduce_rows_of_64", reduce_rows_of_64, 128, 2,
       [](int row) { return sum_of(64 * row, 64); }},
      {"count_votes", count_votes, 128, 1, [](int /*index*/) { return 43; }},
      {"broadcast", broadcast, 128, 128, [](int i) { return i - i % 32; }},
      {"full_mask", full_mask, 128, 128, [](int i) { return i ^ 1; }},
      {"half_a_wave", half_a_wave, 128, 1, [](int /*index*/) { return 1000 - 100; }},
      {"slot_for_each_wave", slot_for_each_wave, 256, 256,
       [](int i) { return i - i % device_lanes(); }},
      {"exchange", exchange, 64, 64, [](int i) { return 63 - i; }},
      {"skipped_barrier", skipped_barrier, 64, 32, [](int /*index*/) { return 63; }},
      {"waves_a_block", waves_a_block, threads, 1024, [](int i) { return i; }},
  };
  for (const example& each : examples) {
    if (argc == 2 && std::strcmp(argv[1], each.name) == 0) {
      return check(each);
    }
  }
  std::puts("name one of:");
  for (const example& each : examples) {
    std::printf("  %s\n", each.name);
  }
  return 2;
}
