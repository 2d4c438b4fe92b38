#pragma once

#include <array>
#include <atomic>

#include "run/machine/kernel.h"
#include "run/targets.h"

namespace warp::detail::run {

/// Hears from running kernels, on any thread.
class listener {
 public:
  listener() = default;
  listener(const listener&) = delete;
  listener& operator=(const listener&) = delete;
  virtual ~listener() = default;

  virtual void report(const finding& fault) = 0;
  /// A kernel has changed a signal, as printf does.
  virtual void interrupt() = 0;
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
  mutable std::atomic<u64> arrivals_at_grid_barrier = 0;

  [[nodiscard]] u64 blocks_along(int axis) const {
    return round_up(grid_threads[axis], block_threads[axis]) / block_threads[axis];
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
