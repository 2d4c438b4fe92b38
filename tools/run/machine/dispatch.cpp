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
/// How long the host has to send the copy or kernel that a stuck launch waits for.
constexpr auto last_hope = std::chrono::seconds(10);

class grid {
 public:
  explicit grid(const launch& work) : work_(work), blocks_(work.blocks()) {}

  void run_blocks() {
    ++busy_cores_;
    ++hopeful_cores_;
    std::vector<std::unique_ptr<block>> residents;
    try {
      while (!is_cancelled_ && (!residents.empty() || admit(residents))) {
        if (run_round(residents) > block::outcome::worked) {
          wait_for_progress(residents);
        }
      }
    } catch (const kernel_trapped&) {
      cancel(nullptr);
    } catch (...) {
      cancel(std::current_exception());
    }
    --busy_cores_;
    --hopeful_cores_;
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

  /// Gives each block a slice, and gives the best of their outcomes.
  block::outcome run_round(block_list& residents) {
    work_.host->progress(work_, std::min<u64>(next_block_, blocks_));
    block::outcome best = block::outcome::stuck;
    for (std::unique_ptr<block>& resident : residents) {
      block::outcome outcome = resident->run_slice();
      best = std::min(best, outcome);
      // The usual case: the next block takes the place of the last, and its caches.
      while (outcome == block::outcome::ended && residents.size() == 1 && !is_cancelled_) {
        const u64 id = next_block_++;
        if (id >= blocks_) {
          break;
        }
        work_.host->progress(work_, id);
        resident->start(id);
        outcome = resident->run_slice();
      }
      if (outcome == block::outcome::ended) {
        counts_of_this_core() += resident->memory.counts;
        spare_block() = std::move(resident);
      }
    }
    std::erase(residents, nullptr);
    return best;
  }

  /// Takes this core out of a count for as long as it lives.
  class absence {
   public:
    explicit absence(std::atomic<int>& cores) : cores_(cores) { --cores_; }
    absence(const absence&) = delete;
    absence& operator=(const absence&) = delete;
    ~absence() { ++cores_; }

   private:
    std::atomic<int>& cores_;
  };

  /// Doubles the number of blocks, as far as a card would hold them. False if it started none.
  bool admit_more(block_list& residents) {
    const std::size_t before = residents.size();
    const u64 most = max_resident_threads / std::max<u64>(work_.threads_per_block(), max_lanes);
    while (residents.size() < std::min<u64>(2 * before, most) && admit(residents)) {
    }
    return residents.size() != before;
  }

  void wait_for_progress(block_list& residents) {
    const absence idle(busy_cores_);
    std::optional<absence> hopeless;
    clock::time_point idle_since = clock::now();
    clock::time_point hopeless_since = idle_since;
    while (!is_cancelled_) {
      const block::outcome best = run_round(residents);
      if (best <= block::outcome::worked) {
        return;
      }
      if (best != block::outcome::stuck) {
        hopeless.reset();
      } else if (!hopeless) {
        hopeless.emplace(hopeful_cores_);
      }
      std::this_thread::yield();
      const clock::time_point now = clock::now();
      hopeless_since = hopeful_cores_ != 0 ? now : hopeless_since;
      if (busy_cores_ != 0) {
        idle_since = now;
      } else if (now - idle_since > patience) {
        idle_since = now;
        hopeless_since = admit_more(residents) ? now : hopeless_since;
      }
      if (now - hopeless_since > last_hope && work_.host->has_been_idle(last_hope)) {
        residents.front()->give_up();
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
  std::atomic<int> hopeful_cores_ = 0;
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
