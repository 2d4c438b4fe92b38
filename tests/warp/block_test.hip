#include <warp/block.h>
#include <warp/launch.h>

#include <algorithm>
#include <functional>
#include <vector>

#include "support/device_test.h"
#include "support/folds.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(Block, device_test);

struct block_results {
  float sum, sum_of_negatives;
  affine composed;
  compaction positives;
};

template <int Threads, int StorageThreads = Threads>
struct fold_block {
  const float* reals;
  const affine* maps;
  block_results* results;

  static constexpr int block_threads(int /*lanes*/) { return Threads; }

  template <int Lanes>
  struct shared {
    block_storage<float, StorageThreads, Lanes> reals;
    block_storage<affine, StorageThreads, Lanes> maps;
    block_storage<int, StorageThreads, Lanes> counts;
  };

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self, shared<Lanes>& block) const {
    const float real = reals[threadIdx.x];
    results[threadIdx.x] = {block_sum(self, block.reals, real),
                            block_sum(self, block.reals, -real),  // The same storage at once.
                            block_reduce(self, block.maps, maps[threadIdx.x], compose{}),
                            block_compact(self, block.counts, real > 0)};
  }
};

template <int Threads, int StorageThreads = Threads>
void check_block() {
  const auto reals = ragged_reals<float>(Threads);
  const auto maps = random_maps(Threads);
  device_array<float> device_reals(reals);
  device_array<affine> device_maps(maps);
  device_array<block_results> outputs{std::vector<block_results>(Threads)};
  must(launch(
      fold_block<Threads, StorageThreads>{device_reals.data(), device_maps.data(), outputs.data()},
      blocks(1), nullptr));

  const auto results = outputs.read();
  const float sum = fold_pairwise(reals.data(), Threads, std::plus<>{});
  const affine composed = fold_pairwise(maps.data(), Threads, compose{});
  const auto positives = std::count_if(reals.begin(), reals.end(), [](float x) { return x > 0; });
  int earlier_positives = 0;
  for (int thread = 0; thread < Threads; ++thread) {
    SCOPED_TRACE(::testing::Message() << "thread " << thread << " of " << Threads);
    const block_results& seen = results[thread];
    ASSERT_EQ(seen.sum, sum);
    ASSERT_EQ(seen.sum_of_negatives, -sum);
    ASSERT_EQ(seen.composed, composed);
    ASSERT_EQ(seen.positives.count, positives);
    ASSERT_EQ(seen.positives.index, earlier_positives);
    earlier_positives += reals[thread] > 0 ? 1 : 0;
  }
}

TEST_P(Block, FoldsOneOrTwoWaves) { check_block<64>(); }
TEST_P(Block, FoldsAnAwkwardNumberOfWaves) { check_block<7 * 64>(); }
TEST_P(Block, FoldsTheLargestBlock) { check_block<1024>(); }

// On a GPU a trap would spoil the device for the process's other tests.
#ifdef WARPSAFE_BACKEND_SIM
WARPSAFE_SUITE(BlockDeathTest, device_test);

TEST_P(BlockDeathTest, StorageForAnotherBlockSizeTraps) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT((check_block<64, 128>()), [](int status) { return WIFSIGNALED(status); }, "");
}
#endif

}  // namespace
}  // namespace warp::test
