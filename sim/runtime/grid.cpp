#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>
#include <utility>

#include "block.h"
#include "devices.h"
#include "loop_checks.h"
#include "reports.h"

namespace warpsafe_sim {

outcome run_grid(const kernel_launch& launch) {
  // One grid at a time bounds the stacks in use, however many host threads launch.
  static std::mutex one_grid;
  const std::scoped_lock lock(one_grid);
  // Mapping a block's stacks costs more than running most blocks, so runners outlive a launch.
  static auto* const runners = [] {
    annotate_asan_reports();
    return new std::unique_ptr<block_runner>[worker_count()];
  }();

  const dim3 grid = launch.shape.grid;
  const std::uint64_t blocks = std::uint64_t{grid.x} * grid.y * grid.z;
  std::atomic<std::uint64_t> next_block{0};
  std::atomic<bool> stopped{false};
  outcome result;

  // Blocks start in the order of their numbers, so one may wait for an earlier one.
  const auto work = [&](std::unique_ptr<block_runner>* runner) {
    watch_for_stack_overflow();
    if (*runner == nullptr) {
      *runner = std::make_unique<block_runner>();
    }
    for (std::uint64_t block = next_block++; block < blocks && !stopped; block = next_block++) {
      if (outcome ending = (*runner)->run(launch, block); ending.stopped) {
        if (!stopped.exchange(true)) {
          result = std::move(ending);
        }
        runner->reset();
        return;
      }
    }
  };

  std::vector<std::thread> helpers(std::min<std::uint64_t>(blocks, worker_count()) - 1);
  for (std::size_t i = 0; i < helpers.size(); ++i) {
    helpers[i] = std::thread(work, &runners[i + 1]);
  }
  work(&runners[0]);
  for (std::thread& helper : helpers) {
    helper.join();
  }
  report_untrusted_votes();
  return result;
}

}  // namespace warpsafe_sim
