// Each core normally runs one block at a time, in order, so memory does not grow with the grid. A
// card holds many at once, and kernels rely on that when a block waits for a later one. So when
// every core's blocks only wait, more are started beside them.
#include "run/machine/dispatch.h"

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "run/machine/block.h"

namespace warp::detail::run {
namespace {

using clock = std::chrono::steady_clock;

constexpr u64 max_resident_threads = u64{1} << 18;
/// Long enough for the host to answer a printf.
constexpr auto patience = std::chrono::milliseconds(2);

class grid {
 public:
  explicit grid(const launch& work) : work_(work), blocks_(work.blocks()) {}

  void run_blocks() {
    ++busy_cores_;
    std::vector<std::unique_ptr<block>> residents;
    try {
      while (!is_cancelled_ && (!residents.empty() || admit(residents))) {
        if (!run_round(residents)) {
          wait_for_progress(residents);
        }
      }
    } catch (const kernel_trapped&) {
      cancel(nullptr);
    } catch (...) {
      cancel(std::current_exception());
    }
    --busy_cores_;
    const std::scoped_lock lock(mutex_);
    result_.counts += counts_of_this_core();
    counts_of_this_core() = {};
  }

  [[nodiscard]] dispatch_result result() const {
    if (error_) {
      std::rethrow_exception(error_);
    }
    return result_;
  }

 private:
  using block_list = std::vector<std::unique_ptr<block>>;

  static std::unique_ptr<block>& spare_block() {
    thread_local std::unique_ptr<block> spare;
    return spare;
  }

  static work_counts& counts_of_this_core() {
    thread_local work_counts counts;
    return counts;
  }

  bool admit(block_list& residents) {
    const u64 id = next_block_++;
    if (id >= blocks_) {
      return false;
    }
    residents.push_back(spare_block() ? std::move(spare_block()) : std::make_unique<block>());
    residents.back()->start_launch(work_);
    residents.back()->start(id);
    return true;
  }

  /// Gives each block a slice. False if all of them only waited.
  bool run_round(block_list& residents) {
    bool has_worked = false;
    for (std::unique_ptr<block>& resident : residents) {
      block::outcome outcome = resident->run_slice();
      has_worked |= outcome != block::outcome::waited;
      // The usual case: the next block takes the place of the last, and its caches.
      while (outcome == block::outcome::ended && residents.size() == 1 && !is_cancelled_) {
        const u64 id = next_block_++;
        if (id >= blocks_) {
          break;
        }
        resident->start(id);
        outcome = resident->run_slice();
      }
      if (outcome == block::outcome::ended) {
        counts_of_this_core() += resident->memory.counts;
        spare_block() = std::move(resident);
      }
    }
    std::erase(residents, nullptr);
    return has_worked;
  }

  void wait_for_progress(block_list& residents) {
    const struct idle {
      std::atomic<int>& busy;
      ~idle() { ++busy; }
    } marked{busy_cores_};
    --busy_cores_;
    const u64 block_threads =
        u64{work_.block_threads[0]} * work_.block_threads[1] * work_.block_threads[2];
    for (auto since = clock::now(); !is_cancelled_ && !run_round(residents);) {
      std::this_thread::yield();
      if (busy_cores_ != 0) {
        since = clock::now();
      } else if (clock::now() - since > patience) {
        for (std::size_t more = residents.size();
             more != 0 &&
             residents.size() * std::max<u64>(block_threads, max_lanes) < max_resident_threads &&
             admit(residents);) {
          --more;
        }
        since = clock::now();
      }
    }
  }

  void cancel(const std::exception_ptr& error) {
    const std::scoped_lock lock(mutex_);
    result_.trapped |= !error;
    error_ = error_ ? error_ : error;
    is_cancelled_ = true;
  }

  const launch& work_;
  const u64 blocks_;
  std::atomic<bool> is_cancelled_ = false;
  alignas(64) std::atomic<u64> next_block_ = 0;
  std::atomic<int> busy_cores_ = 0;
  std::mutex mutex_;
  dispatch_result result_;
  std::exception_ptr error_;
};

}  // namespace

dispatch_result dispatch(const launch& work, cores& host_cores) {
  grid blocks(work);
  if (work.blocks() == 1) {
    blocks.run_blocks();
  } else {
    host_cores.share([&] { blocks.run_blocks(); });
  }
  return blocks.result();
}

}  // namespace warp::detail::run
