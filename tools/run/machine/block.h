#pragma once

#include <memory>
#include <vector>

#include "run/checks/block_checks.h"
#include "run/checks/repetition.h"
#include "run/machine/block_memory.h"
#include "run/machine/launch.h"
#include "run/machine/wave.h"

namespace warp::detail::run {

/// Thrown when a wave traps, which ends the whole launch.
struct kernel_trapped {};

/// One block of a launch while it runs. The object is used again for later blocks and launches.
class block {
 public:
  enum class outcome : u8 {
    ended,
    worked,
    waited,  ///< It only looked at memory or slept, as if for another block or for the host.
    stuck,   ///< It goes round in a circle, and only another kernel or a copy could change that.
  };

  void start_launch(const launch& work);
  void start(u64 linear_id);

  /// Lets the waves take turns for a while. Throws kernel_trapped or report::refusal.
  outcome run_slice();

  /// Reports that it can never end, and ends the launch.
  [[noreturn]] void give_up() const;

  // For instructions.
  void end_wave(wave& w);
  void signal_barrier(wave& w);
  [[noreturn]] static void trap(const wave& w);
  void show_access(wave& w, lane_access& access) {
    if (is_watched_) {
      checks_.before_access(w, access);
    }
  }
  void show_uniform_load(const wave& w, u64 address, u32 bytes) {
    if (is_watched_) {
      checks_.before_uniform_load(w, address, bytes);
    }
  }
  void show_lanes(wave& w, lane_mask inactive, lane_mask missing, row& values) {
    if (is_watched_) {
      checks_.before_reading_lanes(w, inactive, missing, values);
    }
  }
  void interrupt_host() const { work_->host->interrupt(); }

  [[nodiscard]] const launch& work() const { return *work_; }
  [[nodiscard]] const extent& id() const { return id_; }
  [[nodiscard]] const extent& threads() const { return threads_; }
  [[nodiscard]] wave& wave_at(std::size_t index) const { return *waves_.at(index); }

  block_memory memory;

 private:
  /// Gives the number of straight runs that it got through.
  u32 take_turn(wave& w);
  bool is_going_round(bool has_read_memory);
  void release_barrier_if_complete();
  [[noreturn]] void stop(const wave& w, const not_modelled& reason) const;

  const launch* work_ = nullptr;
  extent id_{};
  extent threads_{};
  std::vector<std::unique_ptr<wave>> waves_;
  std::size_t wave_count_ = 0;
  std::size_t live_waves_ = 0;
  std::size_t waves_at_barrier_ = 0;
  u64 barriers_passed_ = 0;

  bool is_watched_ = false;
  block_checks checks_;
  repetition_check repetition_;
  bool has_read_in_this_round_ = false;
  u32 slices_to_stay_stuck_ = 0;
};

}  // namespace warp::detail::run
