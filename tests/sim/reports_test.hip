// What the simulator reports, with kernels that would be undefined on a GPU, and what it lets pass.
#include <cuda_runtime.h>
#include <hip/hip_cooperative_groups.h>

#include <cstdlib>
#include <string>

#include "../../sim/runtime/sanitizer.h"
#include "kernel_test.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(Reports, kernel_test);
WARPSAFE_SUITE(ReportsDeathTest, kernel_test);

class scoped_setting {
 public:
  scoped_setting(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  scoped_setting(const scoped_setting&) = delete;
  scoped_setting& operator=(const scoped_setting&) = delete;
  ~scoped_setting() { unsetenv(name_); }

 private:
  const char* name_;
};

std::string place(int line) { return "reports_test.hip:" + std::to_string(line); }

constexpr int shuffle_line = __LINE__ + 1;
__device__ word from_lane_5(word value) { return __shfl(value, 5); }

constexpr int call_line = __LINE__ + 3;
__global__ void read_a_returned_lane(word* out) {
  if (blockIdx.y == 0 || threadIdx.x != 69) {
    out[blockIdx.y * blockDim.x + threadIdx.x] = from_lane_5(7);
  }
}

TEST_P(Reports, AReadFromAnInactiveLaneGivesZero) {
  device_array<word> out{std::vector<word>(256, 1)};
  hipLaunchKernelGGL(read_a_returned_lane, dim3(1, 2), 128, 0, nullptr, out.data());
  expect_report({place(shuffle_line) + ": error", "[inactive-lane]", place(call_line),
                 "read_a_returned_lane", "block (0, 1, 0), thread (64, 0, 0), lane 0 of wave",
                 "active lanes, 0-4, 6-", "lane 0 reads lane 5"});
  EXPECT_EQ(out.read()[128 + 63], 7U);
  EXPECT_EQ(out.read()[128 + 64], 0U);
}

template <int Active, int FirstDistance, int LastDistance>
__global__ void shuffle_down_among(word* out) {
  if (threadIdx.x < Active) {
    word sum = threadIdx.x;
    for (int distance = FirstDistance; distance >= LastDistance; distance /= 2) {
      sum += __shfl_down(sum, distance);
    }
    out[threadIdx.x] = sum;
  }
}

TEST_P(Reports, AReductionMayReadLanesThatCannotReachItsResult) {
  EXPECT_EQ(run(shuffle_down_among<32, 16, 1>, 64)[0], 496U);
  EXPECT_EQ(run(shuffle_down_among<8, 4, 1>, 64)[0], 28U);
  EXPECT_EQ(run(shuffle_down_among<2, 1, 1>, 64)[0], 1U);
  EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);

  run(shuffle_down_among<24, 16, 1>, 64);
  expect_report({"lane 8 reads lane 24"});
  run(shuffle_down_among<16, 1, 1>, 64);
  expect_report({"lane 15 reads lane 16"});
}

constexpr int mask_line = __LINE__ + 3;
__global__ void full_mask_in_a_branch(word* out) {
  if (threadIdx.x < 20) {
    out[threadIdx.x] = __ballot_sync(~0ULL, 1);
  }
}

__global__ void masks_of_32(word* out) {
  const word own = 0xffffffffULL << (__lane_id() & 32);
  out[threadIdx.x] = __reduce_add_sync(own, threadIdx.x) + __shfl_sync(own, threadIdx.x, 1, 32);
}

TEST_P(Reports, AMaskMustNameTheLanesThatArrive) {
  expect_each(masks_of_32, 128, [](int t) { return t / 32 * (1024 + 32) + 496 + 1; });
  EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);

  run(full_mask_in_a_branch, 64);
  expect_report({place(mask_line), "[sync-mask]",
                 "lanes 0-" + std::to_string(lanes() - 1) + ", which", "lanes 0-19 arrive"});
}

constexpr int barrier_line = __LINE__ + 3;
__global__ void barrier_in_a_branch(word* out) {
  if (threadIdx.x < 70) {
    __syncthreads();
  }
  out[threadIdx.x] = 1;
}

__global__ void two_barriers(word* out) {
  if (threadIdx.x < 64) {  // NOLINT(bugprone-branch-clone)
    __syncthreads();
  } else {
    __syncthreads();
  }
  out[threadIdx.x] = 1;
}

TEST_P(Reports, ABarrierThatSomeThreadsMissIsNoHang) {
  expect_each(barrier_in_a_branch, 128, [](int /*t*/) { return 1; });
  expect_report({place(barrier_line), "[missed-barrier]", "thread (70, 0, 0), lane 6",
                 "all 128 threads", "70; this thread has left"});
  expect_each(two_barriers, 128, [](int /*t*/) { return 1; });
  expect_report({"[split-barrier]", "thread (64, 0, 0)", "64; this thread waits at"});
}

TEST_P(Reports, OneKindCanBeIgnored) {
  const scoped_setting ignore("WARPSAFE_SIM_IGNORE", " Missed-Barrier, sync-mask");
  run(barrier_in_a_branch, 128);
  EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
  run(two_barriers, 128);
  expect_report({"[split-barrier]"});
}

TEST_P(Reports, ABadSettingRefusesTheLaunch) {
  for (const char* name : {"WARPSAFE_SIM_IGNORE", "WARPSAFE_SIM_SEED"}) {
    const scoped_setting bad(name, "-1");
    ::testing::internal::CaptureStderr();
    EXPECT_THROW(run(masks_of_32, 64), std::runtime_error);
    EXPECT_NE(::testing::internal::GetCapturedStderr().find(name), std::string::npos);
  }
}

__global__ void trap_in_thread_3(word* out) {
  __syncthreads();
  if (threadIdx.x == 3) {
    __trap();
  }
  __syncthreads();
  out[threadIdx.x] = 1;
}

TEST_P(Reports, ATrapEndsOnlyItsLaunch) {
  expect_each(trap_in_thread_3, 64, [](int /*t*/) { return 0; });
  expect_report({"[trap]", "thread (3, 0, 0)"});
  expect_each(barrier_in_a_branch, 64, [](int /*t*/) { return 1; });
}

__global__ void two_barriers_in_a_line(word* /*out*/) {
  // NOLINTNEXTLINE(*-redundant-expression, *-branch-clone)
  threadIdx.x < 64 ? __syncthreads() : __syncthreads();
}

TEST_P(Reports, BarriersOfOneLineAreToldApart) {
  run(two_barriers_in_a_line, 128);
  expect_report({"[split-barrier]"});
}

__global__ void sync_all_64_bits(word* /*out*/) { __syncwarp(~0ULL); }

TEST_P(Reports, SyncwarpDoesNotCutItsMaskToTheWave) {
  run(sync_all_64_bits, 64);
  if (lanes() == 32) {
    expect_report({"[sync-mask]", "lanes 0-63, which", "lanes 0-31 arrive", "with no mask"});
  }
}

constexpr int tile_line = __LINE__ + 3;
__global__ void tile_of_64(word* out) {
  namespace cg = cooperative_groups;
  out[threadIdx.x] = cg::tiled_partition<64>(cg::this_thread_block()).ballot(1);
}

TEST_P(Reports, ATileWiderThanTheWaveIsNamed) {
  const word votes = run(tile_of_64, 64)[0];
  if (lanes() == 32) {
    expect_report(
        {place(tile_line) + ": error", "[wide-tile]", "at most 32 lanes", "a tile of 64"});
  } else {
    EXPECT_EQ(votes, ~word{0});
  }
}

TEST_P(Reports, TwoToThe32ThreadsInADimensionAreRefused) {
  ::testing::internal::CaptureStderr();
  hipLaunchKernelGGL(sync_all_64_bits, 1 << 24, 256, 0, nullptr, nullptr);
  EXPECT_NE(::testing::internal::GetCapturedStderr().find("2^32 or more"), std::string::npos);
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidConfiguration);
}

__global__ void large_local_array(word* out) {
  word local[100000];
  for (word& each : local) {
    each = out[0]++;
  }
  out[0] = local[out[1]];
}

TEST_P(ReportsDeathTest, AStackOverflowNamesItsKernel) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(run(large_local_array, 2), ::testing::ExitedWithCode(1),
              "stack-overflow.*large_local_array.*at most 256 KiB");
}

__shared__ word at_file_scope[2];

__global__ void read_before_writing(word* out) {
  __shared__ word fixed[2];
  extern __shared__ word dynamic[];  // NOLINT(clang-diagnostic-undefined-internal)
  if (threadIdx.x == 0) {
    out[blockIdx.x] = fixed[1] & dynamic[1] & at_file_scope[1];
    fixed[1] = dynamic[1] = at_file_scope[1] = 0;
  }
}

TEST_P(Reports, EachBlocksSharedMemoryStartsPoisoned) {
  device_array<word> out{std::vector<word>(40)};
  hipLaunchKernelGGL(read_before_writing, 40, 64, 2 * sizeof(word), nullptr, out.data());
  EXPECT_EQ(out.read(), std::vector<word>(40, ~word{0}));
}

template <int Writer>
__global__ void broadcast_without_a_barrier(word* out) {
  __shared__ word value;
  if (threadIdx.x == Writer) {
    value = 7;
  }
  out[threadIdx.x] = value;
}

TEST_P(Reports, TheSeedChoosesTheOrderThatExposesARace) {
  const std::vector<word> right(256, 7);
  const auto with_seed = [](const char* seed, word_kernel kernel) {
    const scoped_setting setting("WARPSAFE_SIM_SEED", seed);
    return run(kernel, 256);
  };
  const word_kernel from_first = broadcast_without_a_barrier<0>;
  EXPECT_NE(run(from_first, 256), right);
  EXPECT_EQ(with_seed("0", from_first), right);
  EXPECT_EQ(with_seed("5", from_first), with_seed("5", from_first));
  EXPECT_NE(with_seed("5", from_first), with_seed("7", from_first));

  // A pair of seeds runs every other thread both before and after the writer.
  const auto forwards = with_seed("3", broadcast_without_a_barrier<100>);
  const auto backwards = with_seed("4", broadcast_without_a_barrier<100>);
  for (int thread = 0; thread < 256; ++thread) {
    EXPECT_EQ(forwards[thread] == backwards[thread], thread == 100) << thread;
  }
}

TEST_P(ReportsDeathTest, AReportFailsAProgramThatChecksNothing) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((run(barrier_in_a_branch, 128), std::exit(0)), ::testing::ExitedWithCode(1),
              "reported 1 fault;");
}

constexpr int array_line = __LINE__ + 2;
__global__ void write_element(word* out, int shared_index, int dynamic_index, int out_index) {
  __shared__ word fixed[4];
  extern __shared__ word dynamic[];  // NOLINT(readability-redundant-declaration)
  word* const unchecked = dynamic_index < 9 ? fixed : out;  // Hides the bound from UBSan.
  if (threadIdx.x == 33) {
    unchecked[shared_index] = dynamic[dynamic_index] = out[out_index] = 1;
  }
}

TEST_P(ReportsDeathTest, AnOverrunNamesItsVariable) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  device_array<word> out{std::vector<word>(4)};
  const auto write = [&](int shared_index, int dynamic_index, int out_index) {
    hipLaunchKernelGGL(write_element, 1, 64, 3 * sizeof(word), nullptr, out.data(), shared_index,
                       dynamic_index, out_index);
  };
  write(3, 2, 3);
  EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
  if (warpsafe_sim::has_asan()) {
    const std::string where = place(array_line + 4) + ": error: .* outside ";
    const std::string who = ".*write_element.*thread \\(33, 0, 0\\)";
    EXPECT_DEATH(write(40, 0, 0), where + "shared" + who + ".*byte 320 of fixed, which has 32");
    EXPECT_DEATH(write(0, 3, 0), where + "shared" + who + ".*byte 24 of the dynamic");
    EXPECT_DEATH(write(0, 0, 4), where + "device" + who);
  } else {
    write(4, 0, 0);
    expect_report({place(array_line), "[shared-overrun]", "byte 32 of fixed, which has 32"});
    write(0, -1, 0);
    expect_report({"byte -8 of the dynamic"});
  }
}

}  // namespace
}  // namespace warp::test
