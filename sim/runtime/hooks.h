#pragma once

#include <utility>

#include "gpu_thread.h"

namespace warpsafe_sim {

/// The GPU thread whose own code is running on this host thread, or null.
// __thread, because thread_local would check for an initialiser at every use.
extern __thread gpu_thread* traced_thread;

/// Marks the simulator's own work on a GPU thread's stack. The linker may have given it a copy of
/// an inline function that has hooks, and these must not suspend it.
class untraced {
 public:
  untraced() = default;
  untraced(const untraced&) = delete;
  untraced& operator=(const untraced&) = delete;
  ~untraced() { traced_thread = thread_; }

 private:
  gpu_thread* thread_ = std::exchange(traced_thread, nullptr);
};

}  // namespace warpsafe_sim

/// The frame of the function that says this.
#define WARPSAFE_SIM_FRAME \
  static_cast<const ::warpsafe_sim::frame_record*>(__builtin_frame_address(0))
