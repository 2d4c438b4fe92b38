#pragma once

namespace warp {

/// The last argument of warp::launch. Each value is checked against the device.
struct launch_options {
  /// What warp::dynamic_shared leads to. The launch opts in where NVIDIA wants that.
  int dynamic_shared_bytes = 0;
  /// This many neighbours along x start together and can read each other's shared memory. More than
  /// device::max_cluster_blocks, which is 1 before sm_90 and on AMD, is refused.
  int cluster_blocks = 1;
  /// Allows the kernel to start while the stream's previous one ends, in code for sm_90 and later.
  /// The body must call warp::await_previous_kernel.
  bool dependent = false;
};

}  // namespace warp
