#pragma once

#include <hip/hip_runtime.h>
#include <sim/reports.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support/device_test.h"

namespace warp::test {

using word = unsigned long long;
using word_kernel = void (*)(word*);

/// Fails on any report that the test did not take.
class kernel_test : public device_test {
 protected:
  void TearDown() override {
    EXPECT_EQ(sim::take_reports(), "");
    EXPECT_EQ(hipGetLastError(), hipSuccess);
  }

  static int lanes() { return GetParam().lanes; }

  /// Gives the word that each thread of one block wrote.
  static std::vector<word> run(word_kernel kernel, dim3 block, std::size_t shared_bytes = 0) {
    device_array<word> out{std::vector<word>(block.x * block.y * block.z)};
    hipLaunchKernelGGL(kernel, 1, block, shared_bytes, nullptr, out.data());
    must(hipGetLastError());
    return peek(out);
  }

  /// Reads without the wait that a report would fail.
  template <class T>
  static std::vector<T> peek(device_array<T>& array) {
    return {array.data(), array.data() + array.size()};
  }

  static void expect_each(word_kernel kernel, dim3 block, const std::function<word(int)>& expected,
                          std::size_t shared_bytes = 0) {
    const std::vector<word> found = run(kernel, block, shared_bytes);
    for (int thread = 0; thread < static_cast<int>(found.size()); ++thread) {
      ASSERT_EQ(found[thread], expected(thread)) << "thread " << thread;
    }
  }

  static void expect_report(std::initializer_list<std::string> phrases) {
    EXPECT_EQ(hipDeviceSynchronize(), hipErrorLaunchFailure);
    EXPECT_EQ(hipGetLastError(), hipErrorLaunchFailure);
    const std::string report = sim::take_reports();
    for (const std::string& phrase : phrases) {
      EXPECT_NE(report.find(phrase), std::string::npos) << phrase << " is not in:\n" << report;
    }
  }

  /// The lanes of `thread`'s wave whose threads pass the test.
  static word lanes_where(int thread, const std::function<bool(int)>& passes) {
    word mask = 0;
    for (int lane = 0; lane < lanes(); ++lane) {
      mask |= passes(thread - thread % lanes() + lane) ? word{1} << lane : 0;
    }
    return mask;
  }
};

}  // namespace warp::test
