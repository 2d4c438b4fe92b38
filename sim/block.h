#pragma once

#include <sim/execution.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace warp::sim::detail {

struct kernel_launch {
  launch_shape shape;
  int lanes;
  std::function<void()> thread;
};

struct gpu_thread;

/// Runs blocks one after another on the calling host thread, keeping its fibers between them.
/// Each wave runs alone up to the next barrier, which exposes most missing barriers.
class block_runner {
 public:
  block_runner();
  ~block_runner();

  /// Returns a fault's description, or nothing. After a fault the runner cannot be used again.
  std::string run(const kernel_launch& launch, dim3 index);

 private:
  std::string run_wave(std::size_t first, std::size_t count);

  std::vector<std::unique_ptr<gpu_thread>> threads_;
};

/// Runs every block, on several host threads.
hipError_t run_grid(const kernel_launch& launch);

}  // namespace warp::sim::detail
