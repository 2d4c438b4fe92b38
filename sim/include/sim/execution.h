// What the kernel language asks of the scheduler.
#pragma once

#include <hip/hip_runtime_api.h>
#include <sim/limits.h>

#include <cstddef>
#include <cstdint>
#include <memory>

extern __thread uint3 threadIdx;
extern __thread uint3 blockIdx;
extern __thread dim3 blockDim;
extern __thread dim3 gridDim;
extern __thread int warpSize;

/// Nanoseconds of the host's clock.
long long clock64();
inline long long wall_clock64() { return clock64(); }

namespace warpsafe_sim {

/// The caller's place in the source, when used as a default argument.
struct call_site {
  const char* file;
  int line;
  int number = 0;  ///< Tells apart the barriers of one line.

  [[gnu::always_inline]] static constexpr call_site here(const char* file = __builtin_FILE(),
                                                         int line = __builtin_LINE()) {
    return {file, line};
  }

  [[nodiscard]] constexpr call_site numbered(int own) const { return {file, line, own}; }
};

/// One lane's part in a collective.
struct request {
  call_site site;
  std::uint64_t value = 0;
  int source = -1;        ///< The lane that a shuffle reads.
  unsigned distance = 0;  ///< Of a __shfl_down.
  bool has_mask = false;
  std::uint64_t mask = ~std::uint64_t{0};  ///< The lanes that can change its result by arriving.
};

/// Valid until the lane next waits.
struct exchange {
  std::uint64_t active;
  std::uint64_t votes;  ///< The active lanes whose value is not zero.
  std::uint64_t values[max_lanes];

  /// ds_bpermute_b32 gives zero for an inactive lane.
  [[nodiscard, gnu::always_inline]] std::uint64_t value_of(int lane) const {
    return (active >> lane & 1U) != 0 ? values[lane] : 0;
  }
};

struct barrier_count {
  int arrived;
  int agreed;
};

// These suspend the calling GPU thread until the rest of its wave, or its block, has caught up.
const exchange& collective(const request& part) noexcept;
barrier_count barrier(bool predicate, call_site site) noexcept;

/// Waits for the lanes of this wave that are behind. Does nothing in host code.
void converge() noexcept;

[[noreturn]] void refuse_tile(unsigned size, call_site site);
[[noreturn]] void trap(call_site site);
int lane() noexcept;

/// Memory for one __shared__ variable, which lasts as long as this host thread. One at file scope
/// belongs to every block; one in a function belongs to the blocks that claim it.
void* allocate_shared(const char* name, std::size_t bytes, std::size_t alignment, bool in_function,
                      call_site site);
void claim_shared(std::uintptr_t address);
void* dynamic_shared_memory();

struct launch_shape {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
};

/// A kernel with its arguments.
struct thread_function {
  std::shared_ptr<const void> closure;
  void (*run)(const void* closure);

  template <class Closure>
  static thread_function of(const Closure& closure) {
    void (*const destroy)(const void*) = [](const void* stored) {
      delete static_cast<const Closure*>(stored);
    };
    return {{static_cast<const void*>(new Closure(closure)), destroy},
            [](const void* stored) { (*static_cast<const Closure*>(stored))(); }};
  }
};

/// Runs `thread` once for each thread of the grid, or records it if the stream is capturing.
hipError_t submit(const launch_shape& shape, hipStream_t stream, thread_function thread);

template <class... Parameters, class... Arguments>
hipError_t launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
                  hipStream_t stream, Arguments... arguments) {
  return submit({grid, block, shared_bytes}, stream,
                thread_function::of([=] { kernel(arguments...); }));
}

}  // namespace warpsafe_sim
