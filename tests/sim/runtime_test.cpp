// The simulator's host API.
#include <hip/hip_runtime_api.h>

#include <vector>

#include "support/device_test.h"

namespace warp::test {
namespace {

void expect_error(hipError_t found, hipError_t expected) {
  EXPECT_EQ(found, expected);
  EXPECT_EQ(hipPeekAtLastError(), expected);
  EXPECT_EQ(hipGetLastError(), expected);
  EXPECT_EQ(hipGetLastError(), hipSuccess);
}

TEST(SimRuntime, MisusedMemoryIsAnError) {
  char host[32] = {};
  char* memory = nullptr;
  must(hipMalloc(&memory, 16));
  must(hipMemcpy(memory + 8, host, 8, hipMemcpyHostToDevice));
  expect_error(hipMemcpy(memory + 8, host, 9, hipMemcpyHostToDevice), hipErrorInvalidValue);
  expect_error(hipMemcpy(host, memory, 17, hipMemcpyDeviceToHost), hipErrorInvalidValue);
  expect_error(hipMemset(memory, 0, 17), hipErrorInvalidValue);
  expect_error(hipFree(memory + 1), hipErrorInvalidValue);
  must(hipFree(memory));
  expect_error(hipFree(memory), hipErrorInvalidValue);
  expect_error(hipMalloc(&memory, ~std::size_t{0}), hipErrorOutOfMemory);
}

TEST(SimRuntime, CopiesPitchedRows) {
  const std::vector<int> rows{1, 2, 3, 4, 5, 6};
  std::vector<int> column(3);
  int* memory = nullptr;
  std::size_t pitch = 0;
  must(hipMallocPitch(&memory, &pitch, 8, 3));
  must(hipMemcpy2D(memory, pitch, rows.data(), 8, 8, 3, hipMemcpyHostToDevice));
  must(hipMemcpy2D(column.data(), 4, memory + 1, pitch, 4, 3, hipMemcpyDeviceToHost));
  EXPECT_EQ(column, (std::vector<int>{2, 4, 6}));
  must(hipFree(memory));
}

TEST(SimRuntime, AGraphDefersCopiesAndFills) {
  device_array<char> memory{std::vector<char>(2)};
  char source = 1;
  graph captured([&](stream_t stream) {
    must(hipMemsetAsync(memory.data(), 9, 2, stream));
    must(hipMemcpyAsync(memory.data(), &source, 1, hipMemcpyHostToDevice, stream));
    expect_error(hipStreamSynchronize(stream), hipErrorStreamCaptureUnsupported);
    return status{};
  });
  EXPECT_EQ(memory.read(), (std::vector<char>{0, 0}));
  source = 2;
  captured.replay();
  EXPECT_EQ(memory.read(), (std::vector<char>{2, 9}));
}

TEST(SimRuntime, EventsMustBeAliveAndRecorded) {
  hipEvent_t event = nullptr;
  float milliseconds = -1;
  must(hipEventCreate(&event));
  expect_error(hipEventElapsedTime(&milliseconds, event, event), hipErrorInvalidHandle);
  must(hipEventRecord(event));
  must(hipEventElapsedTime(&milliseconds, event, event));
  EXPECT_EQ(milliseconds, 0);
  must(hipEventDestroy(event));
  expect_error(hipEventRecord(event), hipErrorInvalidHandle);
}

TEST(SimRuntime, EachDeviceTellsItsWidth) {
  for (const device& each : covered_devices()) {
    int lanes = 0;
    must(hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, each.ordinal));
    EXPECT_EQ("sim" + std::to_string(lanes), each.architecture);
  }
  expect_error(hipSetDevice(99), hipErrorInvalidDevice);
}

}  // namespace
}  // namespace warp::test
