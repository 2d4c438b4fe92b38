// Checks a launch and hands it to its stream.
#include <sim/limits.h>
#include <sim/translated.h>

#include <cstdio>
#include <utility>

#include "block.h"
#include "devices.h"
#include "streams.h"

namespace warpsafe_sim {
namespace {

thread_local pending_launch* innermost_launch = nullptr;

/// Why this host thread's latest launch was refused, where the error alone does not say.
thread_local std::string refusal;

/// Empty if the shape is within the device's limits.
std::string find_excess(const launch_shape& shape) {
  const auto within = [](std::uint64_t value, std::uint64_t limit) {
    return value >= 1 && value <= limit;
  };
  const dim3 block = shape.block;
  const dim3 grid = shape.grid;
  const std::uint64_t plane = std::uint64_t{block.x} * block.y;
  if (!within(plane, max_threads_per_block) || !within(plane * block.z, max_threads_per_block)) {
    return format("the block is %u x %u x %u, and must have 1 to %d threads", block.x, block.y,
                  block.z, max_threads_per_block);
  }
  if (!within(grid.x, max_grid_x) || !within(grid.y, max_grid_y) || !within(grid.z, max_grid_z)) {
    return format("the grid is %u x %u x %u, and must be from 1 x 1 x 1 to %d x %d x %d", grid.x,
                  grid.y, grid.z, max_grid_x, max_grid_y, max_grid_z);
  }
  for (const auto& [blocks, threads] :
       {std::pair{grid.x, block.x}, std::pair{grid.y, block.y}, std::pair{grid.z, block.z}}) {
    if (!within(std::uint64_t{blocks} * threads, max_threads_per_dimension)) {
      return format("%u blocks of %u threads make 2^32 or more in one dimension, which HIP refuses",
                    blocks, threads);
    }
  }
  if (shape.shared_bytes > shared_memory_per_block) {
    return format("it asks for %zu bytes of shared memory, and the limit is %d", shape.shared_bytes,
                  shared_memory_per_block);
  }
  return {};
}

}  // namespace

hipError_t submit(const launch_shape& shape, hipStream_t stream, thread_function thread) {
  refusal.clear();
  int device = 0;
  WARPSAFE_SIM_TRY(hipStreamGetDevice(stream, &device))
  if (refusal = find_excess(shape); !refusal.empty()) {
    return remember(hipErrorInvalidConfiguration);
  }
  kernel_launch launch{shape, device_widths()[device], {}, std::move(thread)};
  if (!read_launch_settings(launch.settings)) {
    return remember(hipErrorInvalidValue);
  }
  return enqueue(stream, [launch = std::move(launch)] {
    outcome ending = run_grid(launch);
    refusal = std::move(ending.reason);
    return ending.error;
  });
}

pending_launch::pending_launch(dim3 grid, dim3 block, std::size_t shared_bytes, hipStream_t stream,
                               call_site site)
    : shape_{grid, block, shared_bytes},
      stream_(stream),
      site_(site),
      outer_(std::exchange(innermost_launch, this)) {
  if (block_runner::current() != nullptr) {
    abort_at(site, "HIP has no launches from device code");
  }
}

pending_launch::~pending_launch() {
  innermost_launch = outer_;
  if (!started_ && std::uncaught_exceptions() == 0) {
    abort_at(site_,
             "what is launched here is no __global__ function compiled by warpsafe_add_sources");
  }
}

void pending_launch::start(const kernel_facts& kernel, thread_function thread) {
  pending_launch* const launch = innermost_launch;
  if (launch == nullptr) {
    abort_at(kernel.site, format("%s was called without <<<grid, block>>>", kernel.name));
  }
  launch->started_ = true;
  // This syntax returns no status, and many programs never ask for one.
  if (const hipError_t error = submit(launch->shape_, launch->stream_, std::move(thread));
      error != hipSuccess) {
    std::fprintf(stderr, "%s:%d: note: warpsafe: %s was not launched: %s\n", launch->site_.file,
                 launch->site_.line, kernel.name,
                 refusal.empty() ? hipGetErrorString(error) : refusal.c_str());
  }
}

}  // namespace warpsafe_sim
