// The host side of every example.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <numeric>

inline int device_lanes() {
  int lanes = 0;
  return hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0) == hipSuccess ? lanes : 0;
}

inline int sum_of(int first, int count) { return count * (2 * first + count - 1) / 2; }

struct example {
  const char* name;
  void (*kernel)(const int* numbers, int* results);
  int threads;
  int outputs;
  int (*expected)(int index);
};

/// Runs one block on the numbers 0, 1, 2, ... and gives the program's exit status.
inline int check(const example& given) {
  constexpr int count = 2048;
  int* numbers = nullptr;
  if (hipMallocManaged(&numbers, sizeof(int) * 2 * count) != hipSuccess) {
    std::puts("skipped: no device");
    return 77;
  }
  int* const results = numbers + count;
  std::iota(numbers, results, 0);
  std::fill_n(results, count, 0);

  hipLaunchKernelGGL(given.kernel, 1, given.threads, 0, nullptr, numbers, results);
  const hipError_t launched = hipGetLastError();
  const hipError_t finished = hipDeviceSynchronize();
  int wrong = 0;
  for (int i = 0; i < given.outputs; ++i) {
    wrong += results[i] != given.expected(i) ? 1 : 0;
  }
  std::printf("wrong %d of %d\n", wrong, given.outputs);
  const hipError_t freed = hipFree(numbers);
  return wrong == 0 && launched == hipSuccess && finished == hipSuccess && freed == hipSuccess ? 0
                                                                                               : 1;
}
