// What the device-side HIP subset asks of the scheduler.
#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace warp::sim::detail {

/// The caller's place in the source, when used as a default argument.
struct call_site {
  const char* file;
  int line;

  static constexpr call_site here(const char* file = __builtin_FILE(),
                                  int line = __builtin_LINE()) {
    return {file, line};
  }
};

// These suspend the calling GPU thread until its wave, or its block, has arrived.
std::uint64_t ballot(bool predicate, call_site site);
std::uint64_t shuffle(std::uint64_t value, int source_lane, call_site site);
void barrier();

int lane();
void* dynamic_shared_memory();

struct launch_shape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
};

/// Runs `thread` once for each thread of the grid, or records it if the stream is capturing.
hipError_t submit(const launch_shape& shape, hipStream_t stream, std::function<void()> thread);

template <class... Parameters, class... Arguments>
hipError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
                  hipStream_t stream, Arguments... arguments) {
  return submit({grid, block, shared_bytes}, stream, [=] { kernel(arguments...); });
}

}  // namespace warp::sim::detail
