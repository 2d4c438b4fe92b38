#include <warp/block.h>
#include <warp/launch.h>

#include <future>
#include <numeric>

#include "measure.h"
#include "support/device_test.h"

namespace warp::test {
namespace {

/// Each block writes its width and the grid that it was given.
struct report_shape {
  int* shape;

  static constexpr int block_threads(int lanes) { return 4 * lanes; }

  template <int Lanes>
  __device__ void operator()(wave<Lanes> /*self*/) const {
    if (threadIdx.x == 0 && blockIdx.x == 0 && blockIdx.y == 0) {
      shape[0] = Lanes;
      shape[1] = static_cast<int>(blockDim.x);
      shape[2] = static_cast<int>(gridDim.x);
      shape[3] = static_cast<int>(gridDim.y);
    }
  }
};

std::vector<int> untouched() { return {-1, -1, -1, -1}; }

std::vector<int> shape_of(work amount, stream_t stream = nullptr) {
  device_array<int> shape(untouched());
  must(launch(report_shape{shape.data()}, amount, stream));
  must(synchronize(stream));
  return shape.read();
}

/// The most threads and shared memory that any target of the build allows.
struct reverse_block {
  int* values;

  static constexpr int thread_count = 1024;
  static constexpr int block_threads(int /*lanes*/) { return thread_count; }

  template <int Lanes>
  struct shared {
    int slots[thread_count][12];
  };

  template <int Lanes>
  __device__ void operator()(wave<Lanes> /*self*/, shared<Lanes>& block) const {
    block.slots[threadIdx.x][11] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = block.slots[thread_count - 1 - threadIdx.x][11];
  }
};

/// Reverses words through dynamic shared memory, and one more through a fixed part beside it.
struct reverse_dynamically {
  int* values;
  int count;

  static constexpr int block_threads(int lanes) { return 2 * lanes; }

  template <int Lanes>
  struct shared {
    int first[4];
  };

  template <int Lanes>
  __device__ void operator()(wave<Lanes> /*self*/, shared<Lanes>& block) const {
    await_previous_kernel();
    int* const slots = dynamic_shared<int>();
    const auto own = static_cast<int>(threadIdx.x);
    for (int i = own; i < count; i += 2 * Lanes) {
      (i == 0 ? block.first[0] : slots[i - 1]) = values[i];
    }
    __syncthreads();
    for (int i = own; i < count; i += 2 * Lanes) {
      values[count - 1 - i] = i == 0 ? block.first[0] : slots[i - 1];
    }
  }
};

/// Each wave of a 2 x 3 x 2 block of waves writes its number, and the sum of them all.
struct number_waves {
  int* numbers;

  static constexpr int wave_count = 12;
  static constexpr extent block_shape(int lanes) { return {2 * lanes, 3, 2}; }

  template <int Lanes>
  struct shared {
    block_storage<int, wave_count * Lanes, Lanes> storage;
  };

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self, shared<Lanes>& block) const {
    const int sum = block_sum(self, block.storage, self.lane() == 0 ? self.index_in_block() : 0);
    const auto place = (threadIdx.z * 3 + threadIdx.y) * 2 + threadIdx.x / Lanes;
    if (self.lane() == Lanes - 1) {
      numbers[(blockIdx.z * gridDim.x + blockIdx.x) * wave_count + place] =
          1000 * sum + static_cast<int>(self.index_in_grid());
    }
  }
};

/// Its call operator is not const, and changes the thread's own copy.
struct count_privately {
  int* result;
  int counter;

  static constexpr int block_threads(int lanes) { return lanes; }

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self) {
    counter += self.lane();
    if (self.lane() == 1) {
      *result = counter;
    }
  }
};

WARPSAFE_SUITE(Launch, device_test);

TEST_P(Launch, DeviceMeasuresAsTheHeaderSays) {
  const target& row = GetParam();
  device measured{};
  must(probe::measure(device_.ordinal, measured));
  EXPECT_EQ(measured.lanes, row.lanes);
  EXPECT_GE(measured.max_threads_per_block, row.max_threads_per_block);
  EXPECT_GE(measured.shared_memory_per_block, row.shared_memory_per_block);
  EXPECT_GE(measured.max_grid_x, row.max_grid_x);
  EXPECT_GE(measured.max_grid_y, row.max_grid_y);
}

TEST_P(Launch, DerivesTheGridFromTheDevicesWidth) {
  const int lanes = GetParam().lanes;
  EXPECT_EQ(shape_of(waves(64)), (std::vector<int>{lanes, 4 * lanes, 16, 1}));
  EXPECT_EQ(shape_of(waves(65, 3)), (std::vector<int>{lanes, 4 * lanes, 17, 3}));
  EXPECT_EQ(shape_of(threads(1025)), (std::vector<int>{lanes, 4 * lanes, 256 / lanes + 1, 1}));
  EXPECT_EQ(shape_of(blocks(5)), (std::vector<int>{lanes, 4 * lanes, 5, 1}));
}

TEST_P(Launch, NoWorkLaunchesNothing) {
  EXPECT_EQ(shape_of(threads(0)), untouched());
  EXPECT_EQ(shape_of(blocks(1, 0)), untouched());
}

TEST_P(Launch, SharesMemoryAcrossAFullBlock) {
  std::vector<int> values(reverse_block::thread_count);
  std::iota(values.begin(), values.end(), 0);
  device_array<int> array(values);
  must(launch(reverse_block{array.data()}, blocks(1), nullptr));
  EXPECT_EQ(array.read(), std::vector<int>(values.rbegin(), values.rend()));
}

TEST_P(Launch, RefusesWorkBeyondTheLimits) {
  device_array<int> shape(untouched());
  const report_shape body{shape.data()};
  EXPECT_TRUE(fails_with(launch(body, blocks(std::int64_t{1} << 32), nullptr),
                         status_code::limit_exceeded, "4294967296 blocks in x"));
  EXPECT_TRUE(fails_with(launch(body, waves(INT64_MAX), nullptr), status_code::limit_exceeded,
                         device_.architecture));
  EXPECT_TRUE(fails_with(launch(body, blocks(1, device_.max_grid_y + 1), nullptr),
                         status_code::limit_exceeded, "blocks in y"));
  EXPECT_TRUE(refuses(launch(body, waves(-1), nullptr), "amount is -1"));
  EXPECT_EQ(shape.read(), untouched());
}

TEST_P(Launch, GivesAllOfTheDevicesSharedMemory) {
  launch_options options;
  options.dynamic_shared_bytes = static_cast<int>(device_.shared_memory_with_opt_in) - 16;
  options.dependent = true;
  std::vector<int> values(options.dynamic_shared_bytes / sizeof(int) + 1);
  std::iota(values.begin(), values.end(), 0);
  device_array<int> array(values);
  const reverse_dynamically body{array.data(), static_cast<int>(values.size())};
  must(launch(body, blocks(1), nullptr, options));
  EXPECT_EQ(array.read(), std::vector<int>(values.rbegin(), values.rend()));

  int resident = 0;
  must(resident_blocks<reverse_dynamically>(options, resident));
  EXPECT_EQ(resident, device_.compute_units);

  ++options.dynamic_shared_bytes;
  EXPECT_TRUE(fails_with(launch(body, blocks(1), nullptr, options), status_code::limit_exceeded,
                         std::to_string(device_.shared_memory_with_opt_in + 1) + " shared bytes"));
  options.dynamic_shared_bytes = -1;
  EXPECT_TRUE(refuses(launch(body, blocks(1), nullptr, options), "dynamic_shared_bytes is -1"));
}

TEST_P(Launch, CountsWavesThroughABlockOfThreeDimensions) {
  constexpr int in_layer = 2 * number_waves::wave_count;
  device_array<int> numbers(std::vector<int>(2 * in_layer));
  must(launch(number_waves{numbers.data()}, waves(in_layer - 1, 1, 2), nullptr));
  std::vector<int> expected(2 * in_layer);
  for (int i = 0; i < 2 * in_layer; ++i) {
    expected[i] = 66000 + i % in_layer;
  }
  EXPECT_EQ(numbers.read(), expected);
  EXPECT_TRUE(fails_with(launch(number_waves{}, blocks(1, 1, device_.max_grid_z + 1), nullptr),
                         status_code::limit_exceeded, "blocks in z"));
}

TEST_P(Launch, HoldsClustersToTheDevice) {
  device_array<int> shape(untouched());
  const report_shape body{shape.data()};
  launch_options options;
  options.cluster_blocks = device_.max_cluster_blocks + 1;
  EXPECT_TRUE(fails_with(launch(body, blocks(options.cluster_blocks), nullptr, options),
                         status_code::limit_exceeded, "blocks a cluster"));
  options.cluster_blocks = 0;
  EXPECT_TRUE(refuses(launch(body, blocks(1), nullptr, options), "cluster_blocks is 0"));
  EXPECT_TRUE(refuses(detail::check_whole_clusters(5, 2), "expected a multiple of 2"));
  EXPECT_EQ(shape.read(), untouched());
  options.cluster_blocks = device_.max_cluster_blocks;
  must(launch(body, blocks(2 * options.cluster_blocks), nullptr, options));
  EXPECT_EQ(shape.read()[2], 2 * options.cluster_blocks);
}

TEST_P(Launch, ABodyMayChangeItsOwnCopy) {
  device_array<int> result({0});
  must(launch(count_privately{result.data(), 7}, waves(1), nullptr));
  EXPECT_EQ(result.read()[0], 8);
}

TEST_P(Launch, TakesTheNamedDefaultStreams) {
  EXPECT_EQ(shape_of(waves(4), WARPSAFE_GPU(StreamPerThread))[0], GetParam().lanes);
#if defined(hipStreamLegacy) || defined(cudaStreamLegacy)
  device_array<int> shape(untouched());
  must(launch(report_shape{shape.data()}, waves(4), WARPSAFE_GPU(StreamLegacy)));
  EXPECT_EQ(shape.read()[0], GetParam().lanes);
#endif
}

#ifdef WARPSAFE_BACKEND_CUDA
TEST(Streams, AnOlderDriverIsNotAskedForAStreamsDevice) {
  EXPECT_FALSE(detail::can_ask_for_stream_device(12090, 12040));
  EXPECT_TRUE(detail::can_ask_for_stream_device(12090, 12080));
}
#endif

// ctest gives each test a process of its own, so this is the first launch and the first query.
TEST_P(Launch, FirstLaunchCanBeCaptured) {
  device_array<int> shape(untouched());
  graph captured(
      [&](stream_t stream) { return launch(report_shape{shape.data()}, waves(8), stream); });
  EXPECT_EQ(shape.read(), untouched());
  captured.replay();
  EXPECT_EQ(shape.read(), shape_of(waves(8)));
}

TEST_P(Launch, LeavesAnotherStreamsCaptureIntact) {
  device_array<int> eager(untouched());
  device_array<int> replayed(untouched());
  const side_stream other;
  graph captured([&](stream_t stream) {
    WARPSAFE_TRY(launch(report_shape{eager.data()}, waves(8), other));
    return launch(report_shape{replayed.data()}, waves(8), stream);
  });
  captured.replay();
  must(synchronize(other));
  EXPECT_EQ(eager.read()[0], GetParam().lanes);
  EXPECT_EQ(replayed.read(), eager.read());
}

TEST(Devices, HostThreadsEachGetTheirOwnDevicesWidth) {
  const std::vector<device> devices = covered_devices();
  if (devices.empty()) {
    GTEST_SKIP() << "no device";
  }
  std::vector<std::future<void>> workers(8);
  for (std::size_t i = 0; i < workers.size(); ++i) {
    workers[i] = std::async(std::launch::async, [&own = devices[i % devices.size()]] {
      must(set_device(own.ordinal));
      const side_stream stream;
      for (int repeat = 0; repeat < 10; ++repeat) {
        EXPECT_EQ(shape_of(waves(4), stream)[0], own.lanes);
      }
    });
  }
  for (auto& worker : workers) {
    worker.get();
  }
}

TEST(Devices, RefusesAnotherDevicesStream) {
  const std::vector<device> devices = covered_devices();
  if (devices.size() < 2) {
    GTEST_SKIP() << "needs two devices";
  }
  must(set_device(devices[0].ordinal));
  const side_stream foreign;
  must(set_device(devices[1].ordinal));
  EXPECT_TRUE(
      refuses(launch(report_shape{nullptr}, waves(1), foreign), "stream belongs to device"));
}

TEST(Devices, NamesAnUncoveredDeviceAndWhatToAdd) {
  const device stranger{3, "Some GPU", "gfx803:xnack-", 64, 1, 1024, 65536, 1, 1};
  EXPECT_TRUE(fails_with(detail::check_covered(stranger), status_code::unsupported_device,
                         "device 3 (Some GPU, gfx803:xnack-, 64 lanes) is not covered; add gfx803 "
                         "to WARPSAFE_ARCHITECTURES"));
}

TEST_P(Launch, PointsFromAnUncoveredDeviceToACoveredOne) {
  const device integrated{100, "A processor's GPU", "gfx803", 64, 1, 1024, 65536, 1, 1};
  const std::string first = std::to_string(covered_devices().front().ordinal);
  EXPECT_TRUE(fails_with(detail::check_choice(integrated), status_code::unsupported_device,
                         "to use it, call warp::set_device(" + first + ")"));
}

TEST_P(Launch, RefusesACoveredDeviceOfAnotherWidth) {
  device_.lanes = device_.lanes == 32 ? 64 : 32;
  EXPECT_TRUE(fails_with(detail::check_covered(device_), status_code::unsupported_device,
                         "has " + std::to_string(device_.lanes)));
}

}  // namespace
}  // namespace warp::test
