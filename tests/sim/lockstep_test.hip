// Volatile accesses and destructors, each of which changes how a file is compiled.
#include "kernel_test.h"

// NOLINTBEGIN(readability-*braces*)
namespace warp::test {
namespace {

WARPSAFE_SUITE(Lockstep, kernel_test);

constexpr int block = 128;

__device__ int self() { return static_cast<int>(threadIdx.x); }

using shared_words = volatile word*;

__global__ void lockstep_reduction(word* out) {
  __shared__ word sums[64];
  sums[self()] = self() * self();
  __syncthreads();
  if (self() < 32) {
    const shared_words shared = sums;  // NOLINT(misc-misplaced-const)
    for (int distance = 32; distance > 0; distance /= 2)
      shared[self()] += shared[self() + distance];
  }
  __syncthreads();
  out[self()] = sums[0];
}

TEST_P(Lockstep, VolatileAccessesRunInLockstep) {
  expect_each(lockstep_reduction, 64, [](int /*t*/) { return 63 * 64 * 127 / 6; });
}

__global__ void relay_between_waves(word* out) {
  __shared__ volatile int turn;
  __shared__ int lock;
  __shared__ word count;
  if (self() == 0) count = turn = lock = 0;
  __syncthreads();
  while (turn != self() / warpSize) {
  }
  if (self() % warpSize == 0) turn = turn + 1;
  for (bool done = false; !done;) {
    if (atomicCAS(&lock, 0, 1) == 0) {
      const word before = count;
      __threadfence_block();
      count = before + 1;
      atomicExch(&lock, 0);
      done = true;
    }
  }
  __syncthreads();
  out[self()] = count;
}

TEST_P(Lockstep, PollingLetsOthersRun) {
  expect_each(relay_between_waves, block, [](int /*t*/) { return block; });
}

struct farewell {
  word* out;
  __device__ ~farewell() { out[self()] = __activemask(); }
};

__device__ void leave_by_two_doors(word* out) {
  const farewell last{out};
  if (self() % 2 == 0) return;
  out[self()] = __ballot(1);
}

__global__ void destructor_at_two_exits(word* out) {
  for (int i = 0; i < 3; ++i)
    if (self() % 3 == i) leave_by_two_doors(out);
}

TEST_P(Lockstep, LanesMeetInADestructorWhicheverWayTheyLeave) {
  expect_each(destructor_at_two_exits, block,
              [](int t) { return lanes_where(t, [=](int other) { return other % 3 == t % 3; }); });
}

}  // namespace
}  // namespace warp::test
// NOLINTEND(readability-*braces*)
