// The kernel language's keywords, and the names that sim/rewrite turns them into.
#pragma once

#include <sim/execution.h>

#include <cstddef>
#include <type_traits>
#include <utility>
#if __cplusplus >= 202002L && __has_include(<format>)
#include <format>  // libstdc++'s says [[__gnu__::__noinline__]], which the macro below would break.
#endif

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
#ifdef WARPSAFE_SIM_TRANSLATED
// These survive the preprocessor, for the translation to find.
#define __global__ __global__
#define __device__ __device__
#define __host__ __host__
#define __shared__ __shared__
#define __forceinline__ __forceinline__
#define __launch_bounds__ __launch_bounds__
// clang-format off
#define hipLaunchKernelGGL(kernel, ...) WARPSAFE_SIM_LAUNCH((kernel), __VA_ARGS__)
#define WARPSAFE_SIM_LAUNCH(kernel, grid, block, shared_bytes, stream, ...) \
  kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__)
// clang-format on
#else
// Enough for host code that includes a kernel's header, for linters and for the run probe.
#define __global__
#define __device__
#define __host__
#define __shared__ thread_local
#define __forceinline__ inline
#define __launch_bounds__(...)
#define hipLaunchKernelGGL(...) static_cast<void>(::warpsafe_sim::launch(__VA_ARGS__))
#endif

#define __constant__
#define __managed__
#define __grid_constant__
// Empty, as in HIP's host pass: the standard library writes __attribute__((__noinline__)).
#define __noinline__
#define __align__(bytes) __attribute__((aligned(bytes)))
#ifndef __clang__
// g++ would ignore the attribute and leave a scalar.
#define ext_vector_type(count) vector_size(warpsafe_needs_clang_for_ext_vector_type)
#endif
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_DYNAMIC_SHARED(type, name)   \
  static thread_local auto* const name = \
      static_cast<type*>(::warpsafe_sim::dynamic_shared_memory());
// NOLINTEND(bugprone-reserved-identifier)

namespace warpsafe_sim {

template <class T>
T& shared_variable(const char* name, std::size_t alignment, bool in_function,
                   call_site site = call_site::here()) {
  static_assert(sizeof(T) <= shared_memory_per_block,
                "warpsafe: this __shared__ variable is over the limit of a block; make it smaller");
  return *static_cast<T*>(allocate_shared(name, sizeof(T), alignment, in_function, site));
}

template <class T>
auto& dynamic_shared_array() {
  return *static_cast<std::remove_extent_t<T>(*)[]>(dynamic_shared_memory());
}

/// What decltype gives for a name whose __shared__ declaration, `Model`, became a reference.
template <class Found, class Model>
using as_declared = std::conditional_t<std::is_same_v<Found, Model&>, Model, Found>;

[[gnu::always_inline]] inline bool opaque(bool value) {
  asm volatile("" : "+r"(value));
  return value;
}

/// Gives a loop one place from which it jumps back, which no optimiser can remove.
[[gnu::always_inline]] constexpr bool go_round(bool condition) {
  return __builtin_is_constant_evaluated() ? condition : opaque(condition);
}

/// How one lane came through one turn of a loop. See sim/rewrite/routes.cpp.
struct route {
  unsigned last_test;
  unsigned inner_turns;
};

void note_route(route taken, bool is_inner_loop) noexcept;

[[gnu::always_inline]] constexpr bool reach(route& taken, unsigned test) {
  return __builtin_is_constant_evaluated() || (taken.last_test = test) != 0;
}

[[gnu::always_inline]] constexpr void begin_turn(route& taken) {
  if (!__builtin_is_constant_evaluated() && (taken.last_test | taken.inner_turns) != 0) {
    note_route(taken, false);
  }
  taken = {};
}

[[gnu::always_inline]] constexpr void begin_inner_turn(route& taken) {
  if (!__builtin_is_constant_evaluated() && taken.inner_turns++ != 0) {
    note_route({}, true);
  }
}

struct kernel_facts;

/// Holds what stood between <<< and >>> while the kernel's arguments are evaluated.
class pending_launch {
 public:
  pending_launch(dim3 grid, dim3 block, std::size_t shared_bytes = 0, hipStream_t stream = nullptr,
                 call_site site = call_site::here());
  pending_launch(const pending_launch&) = delete;
  pending_launch& operator=(const pending_launch&) = delete;
  ~pending_launch();

  static void start(const kernel_facts& kernel, thread_function thread);

 private:
  launch_shape shape_;
  hipStream_t stream_;
  call_site site_;
  pending_launch* outer_;
  bool started_ = false;
};

struct kernel_facts {
  const char* name;
  call_site site;
  std::size_t max_threads = max_threads_per_block;

  explicit kernel_facts(const char* signature, call_site where = call_site::here())
      : name(signature), site(where) {}

  kernel_facts& bounds(std::size_t threads = max_threads_per_block, std::size_t /*occupancy*/ = 0) {
    max_threads = threads;
    return *this;
  }
};

/// False in host code. On a GPU thread it does not return if the block is over the kernel's bound.
bool enter_kernel(const kernel_facts& kernel);

/// A kernel launches itself when the host calls it, and runs its body when a GPU thread does.
/// Each thread has its own copy of `body`, which holds the arguments.
template <class Body>
void kernel_body(const kernel_facts& kernel, Body body) {
  if (enter_kernel(kernel)) {
    body();
  } else {
    pending_launch::start(kernel, thread_function::of([=] { kernel_body(kernel, body); }));
  }
}

template <class... Parameters, std::size_t... Indices>
hipError_t launch_packed(void (*kernel)(Parameters...), const launch_shape& shape,
                         hipStream_t stream, [[maybe_unused]] void** arguments,
                         std::index_sequence<Indices...> /*indices*/) {
  return launch(kernel, shape.grid, shape.block, shape.shared_bytes, stream,
                *static_cast<std::decay_t<Parameters>*>(arguments[Indices])...);
}

}  // namespace warpsafe_sim

/// Takes the kernel itself: a `void*` would not tell what `arguments` point to. The translation
/// removes a cast that stands in the call.
template <class... Parameters>
hipError_t hipLaunchKernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, void** arguments,
                           std::size_t shared_bytes = 0, hipStream_t stream = nullptr) {
  return warpsafe_sim::launch_packed(kernel, {grid, block, shared_bytes}, stream, arguments,
                                     std::index_sequence_for<Parameters...>{});
}
