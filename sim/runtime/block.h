#pragma once

#include <sim/execution.h>
#include <sim/translated.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "gpu_thread.h"
#include "settings.h"
#include "wave.h"

namespace warpsafe_sim {

struct kernel_launch {
  launch_shape shape;
  int lanes;
  launch_settings settings;
  thread_function thread;
};

/// How a launch ended. A trap stops it, but as on a GPU only the next wait tells of that.
struct outcome {
  bool stopped = false;
  hipError_t error = hipSuccess;
  std::string reason;
};

/// Runs blocks one after another on the calling host thread, keeping its fibers between them.
/// Each wave runs alone up to the next barrier, which is what exposes a missing one.
class block_runner {
 public:
  /// The one that is running on this host thread, or null.
  static block_runner* current();

  /// Once stopped, the runner cannot be used again.
  outcome run(const kernel_launch& launch, std::uint64_t block);

  [[nodiscard]] const char* kernel_name() const { return kernel_.name; }
  [[nodiscard]] call_site kernel_site() const { return kernel_.site; }
  [[nodiscard]] const launch_settings& settings() const { return launch_->settings; }
  [[nodiscard]] const gpu_thread& thread(int number) const { return *threads_[number]; }
  [[nodiscard]] int running_thread() const { return running_ != nullptr ? running_->number : -1; }

  // For the running GPU thread.
  [[nodiscard]] wave_state& running_wave() { return waves_[running_->number / warpSize]; }
  void enter(const kernel_facts& kernel);
  const exchange& collective(const request& part);
  barrier_count barrier(bool predicate, call_site site);
  void pause(state reason);
  [[noreturn]] void refuse(hipError_t error, std::string reason);

 private:
  [[noreturn]] static void run_threads();
  void wait(state reason);
  void prepare(std::uint64_t block);
  void run_ready_lanes(wave_state& wave);
  bool run_wave(wave_state& wave);
  bool pass_barrier();

  static constexpr const char* unnamed = "(not compiled by warpsafe_add_sources)";

  const kernel_launch* launch_ = nullptr;
  kernel_facts kernel_{unnamed};
  std::vector<std::unique_ptr<gpu_thread>> threads_;
  int thread_count_ = 0;
  std::vector<wave_state> waves_;
  std::uint8_t lane_order_[max_lanes] = {};
  gpu_thread* running_ = nullptr;
  exchange exchange_{};
  barrier_count barrier_{};
  outcome outcome_;
};

/// Runs every block, on several host threads.
outcome run_grid(const kernel_launch& launch);

}  // namespace warpsafe_sim
