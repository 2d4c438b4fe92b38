#pragma once

#include <array>
#include <atomic>
#include <chrono>

#include "run/isa/footprint.h"
#include "run/machine/kernel.h"
#include "run/targets.h"

namespace warp::detail::run {

struct launch;

/// Hears from running kernels, on any thread.
class listener {
 public:
  listener() = default;
  listener(const listener&) = delete;
  listener& operator=(const listener&) = delete;
  virtual ~listener() = default;

  virtual void report(const finding& fault) = 0;
  /// Says what was left unchecked, which is no fault.
  virtual void caution(const std::string& text) = 0;
  /// A kernel has changed a signal, as printf does.
  virtual void interrupt() = 0;
  /// Called often while a launch runs.
  virtual void progress(const launch& work, u64 blocks_started) = 0;
  /// Whether nothing but one launch has been going on for this long.
  virtual bool has_been_idle(std::chrono::seconds time) = 0;
  /// Describes a store of a traced launch, before memory refers to it by this number.
  virtual void new_writer(u32 id, number_type type, const finding& description) = 0;
};

using extent = std::array<u32, 3>;

struct launch {
  const kernel* code = nullptr;
  const target* device = nullptr;
  listener* host = nullptr;
  extent grid_threads{1, 1, 1};
  extent block_threads{1, 1, 1};
  u32 shared_bytes = 0;
  u32 scratch_bytes = 0;  ///< For each lane.
  u64 arguments = 0;
  u64 packet = 0;
  u64 queue = 0;
  u64 id = 0;
  bool is_checked = false;
  bool is_traced = false;
  mutable std::atomic<u64> arrivals_at_grid_barrier = 0;

  [[nodiscard]] u64 blocks_along(int axis) const {
    return round_up(grid_threads[axis], block_threads[axis]) / block_threads[axis];
  }
  [[nodiscard]] u64 threads_per_block() const {
    return u64{block_threads[0]} * block_threads[1] * block_threads[2];
  }
  [[nodiscard]] u64 blocks() const { return blocks_along(0) * blocks_along(1) * blocks_along(2); }
};

struct work_counts {
  u64 instructions = 0;  ///< Each counts once for a wave.
  u64 bytes_loaded = 0;  ///< From global memory, by each lane.
  u64 bytes_stored = 0;

  work_counts& operator+=(const work_counts& more) {
    instructions += more.instructions;
    bytes_loaded += more.bytes_loaded;
    bytes_stored += more.bytes_stored;
    return *this;
  }
};

}  // namespace warp::detail::run
