// What the simulator reports, with kernels that would be undefined on a GPU.
#include <hip/hip_runtime.h>

#include "support/device_test.h"

namespace warp::test {
namespace {

__global__ void shuffle_from_a_returned_lane(int* out) {
  if (threadIdx.x != 5) {
    out[threadIdx.x] = __shfl(1, 5);
  }
}

__global__ void vote_in_two_branches(int* out) {
  if (threadIdx.x % 2 == 0) {  // NOLINT(bugprone-branch-clone): the call sites differ.
    out[threadIdx.x] = static_cast<int>(__ballot(1));
  } else {
    out[threadIdx.x] = static_cast<int>(__ballot(1));
  }
}

__global__ void count_voters(int* out) {
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  if (thread != 0) {
    out[thread] = __builtin_popcountll(__ballot(1));
  }
}

__global__ void read_unwritten_shared_memory(int* out) {
  HIP_DYNAMIC_SHARED(int, shared)
  out[threadIdx.x] = shared[threadIdx.x];
}

void expect_fault(void (*kernel)(int*), const std::string& words) {
  device_array<int> out{std::vector<int>(64)};
  ::testing::internal::CaptureStderr();
  hipLaunchKernelGGL(kernel, 1, 64, 0, nullptr, out.data());
  EXPECT_EQ(hipGetLastError(), hipErrorLaunchFailure);
  const std::string report = ::testing::internal::GetCapturedStderr();
  EXPECT_NE(report.find("simulator_test.hip:"), std::string::npos) << report;
  EXPECT_NE(report.find(words), std::string::npos) << report;
}

WARPSAFE_DEVICE_SUITE(Simulator);

TEST_P(Simulator, ReportsAReadFromAnInactiveLane) {
  expect_fault(shuffle_from_a_returned_lane, "block (0, 0, 0), lane 0 reads inactive lane 5");
}

TEST_P(Simulator, RefusesDivergentCollectivesAndCarriesOn) {
  expect_fault(vote_in_two_branches, "lane 1 is elsewhere");

  // A 10 x 7 block ends in a wave of 6 lanes at either width.
  device_array<int> out{std::vector<int>(70)};
  hipLaunchKernelGGL(count_voters, 1, dim3(10, 7), 0, nullptr, out.data());
  must(hipGetLastError());
  EXPECT_EQ(out.read()[1], GetParam().lanes - 1);
  EXPECT_EQ(out.read()[69], 6);
}

TEST_P(Simulator, PoisonsSharedMemory) {
  device_array<int> out{std::vector<int>(64)};
  hipLaunchKernelGGL(read_unwritten_shared_memory, 1, 64, 64 * sizeof(int), nullptr, out.data());
  EXPECT_EQ(out.read(), std::vector<int>(64, -1));
}

TEST_P(Simulator, AsanSeesOverrunsOfDeviceAndSharedMemory) {
#ifdef __SANITIZE_ADDRESS__
  device_array<int> out{std::vector<int>(64)};
  const auto overrun = [&](unsigned thread_count, std::size_t shared_ints) {
    hipLaunchKernelGGL(read_unwritten_shared_memory, 1, thread_count, shared_ints * sizeof(int),
                       nullptr, out.data());
  };
  EXPECT_DEATH(overrun(65, 65), "WRITE of size 4");
  EXPECT_DEATH(overrun(64, 63), "READ of size 4");
#else
  GTEST_SKIP() << "needs the sim-asan preset";
#endif
}

}  // namespace
}  // namespace warp::test
