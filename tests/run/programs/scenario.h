// A program holds several scenarios, and its argument names the one to run.
#pragma once

#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "syncwarp.h"

inline void must(hipError_t error) {
  if (error != hipSuccess) {
    std::printf("%s\n", hipGetErrorName(error));
    std::exit(3);
  }
}

inline int device_lanes() {
  int lanes = 0;
  must(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0));
  return lanes;
}

template <class T>
T* to_device(const std::vector<T>& values) {
  T* memory = nullptr;
  must(hipMalloc(&memory, values.size() * sizeof(T)));
  must(hipMemcpy(memory, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
  return memory;
}

inline int* zeros(int count) { return to_device(std::vector<int>(count)); }

/// Prints how many of the results differ from `expected(index)`, and gives the exit status.
template <class T, class Expected>
int count_wrong(const T* results, int count, Expected expected) {
  std::vector<T> found(count);
  must(hipMemcpy(found.data(), results, count * sizeof(T), hipMemcpyDefault));
  int wrong = 0;
  for (int index = 0; index < count; ++index) {
    wrong += found[index] != static_cast<T>(expected(index)) ? 1 : 0;
  }
  std::printf("wrong %d of %d\n", wrong, count);
  return wrong == 0 ? 0 : 1;
}

/// Runs one block on the numbers 0, 1, 2 and so on. Its results start as -1.
template <class Expected>
int run_block(void (*kernel)(const int*, int*), dim3 block, int outputs, Expected expected) {
  std::vector<int> numbers(2048);
  std::iota(numbers.begin(), numbers.end(), 0);
  int* const results = to_device(std::vector<int>(numbers.size(), -1));
  kernel<<<1, block>>>(to_device(numbers), results);
  if (hipGetLastError() != hipSuccess) {
    std::puts("launch refused");
    return 1;
  }
  return count_wrong(results, outputs, expected);
}

using scenarios = std::map<std::string, int (*)()>;

/// With no argument, lists them.
inline int run_scenario(int count, char** words, const scenarios& all) {
  if (count == 1) {
    for (const auto& [name, run] : all) {
      std::puts(name.c_str());
    }
    return 0;
  }
  return all.at(words[1])();
}
