#include <algorithm>
#include <atomic>
#include <cstdio>
#include <mutex>
#include <thread>
#include <utility>

#include "block.h"
#include "devices.h"

namespace warp::sim::detail {
namespace {

/// Mapping a block's stacks costs more than running most blocks, so runners outlive a launch.
class runner_pool {
 public:
  std::unique_ptr<block_runner> take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) {
      return std::make_unique<block_runner>();
    }
    auto runner = std::move(idle_.back());
    idle_.pop_back();
    return runner;
  }

  void give_back(std::unique_ptr<block_runner> runner) {
    const std::scoped_lock lock(mutex_);
    idle_.push_back(std::move(runner));
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<block_runner>> idle_;
};

}  // namespace

hipError_t run_grid(const kernel_launch& launch) {
  static runner_pool pool;
  // One grid at a time bounds the stacks in use, however many host threads launch.
  static std::mutex one_grid;
  const std::scoped_lock lock(one_grid);

  const dim3 grid = launch.shape.grid;
  const std::uint64_t blocks = std::uint64_t{grid.x} * grid.y * grid.z;
  std::atomic<std::uint64_t> next_block{0};
  std::atomic<bool> faulted{false};

  const auto work = [&] {
    auto runner = pool.take();
    for (std::uint64_t i = next_block++; i < blocks && !faulted; i = next_block++) {
      const dim3 index(static_cast<unsigned>(i % grid.x),
                       static_cast<unsigned>(i / grid.x % grid.y),
                       static_cast<unsigned>(i / grid.x / grid.y));
      if (const std::string fault = runner->run(launch, index); !fault.empty()) {
        if (!faulted.exchange(true)) {
          std::fprintf(stderr, "warpsafe sim%d: %s\n", launch.lanes, fault.c_str());
        }
        return;
      }
    }
    pool.give_back(std::move(runner));
  };

  std::vector<std::thread> helpers(std::min<std::uint64_t>(blocks, worker_count()) - 1);
  for (std::thread& helper : helpers) {
    helper = std::thread(work);
  }
  work();
  for (std::thread& helper : helpers) {
    helper.join();
  }
  return faulted ? hipErrorLaunchFailure : hipSuccess;
}

}  // namespace warp::sim::detail
