// What the host compiler's instrumentation calls. sim/rewrite gives the hooks these names, so that
// they cannot stand in for a real sanitizer's.
#include "hooks.h"

#include <cstddef>
#include <cstdint>

#include "block.h"
#include "loop_checks.h"
#include "sanitizer.h"

namespace warpsafe_sim {

__thread gpu_thread* traced_thread;

namespace {

/// A file that uses `volatile` is compiled with ThreadSanitizer's hooks, which rules out ASan's
/// own.
inline void check_access(const frame_record* frame, void* address, std::size_t bytes, bool writes) {
  if (!has_asan()) {
    return;
  }
  if (void* const bad = __asan_region_is_poisoned(address, bytes)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __asan_report_error(reinterpret_cast<void*>(frame->return_address), frame->caller, frame, bad,
                        writes ? 1 : 0, bytes);
  }
}

/// Every lane that is together with this one finishes its earlier accesses first.
inline void keep_in_step(const frame_record* frame, const void* address) {
  gpu_thread* const thread = traced_thread;
  if (thread != nullptr && !thread->stack.holds(address)) {
    thread->where.call(frame);
    block_runner::current()->pause(state::at_step);
  }
}

/// Apart from the hook, so that its common cases save no registers.
[[gnu::noinline]] void visit(gpu_thread* thread, const frame_record* frame,
                             std::uintptr_t address) {
  if (thread->has_voted_apart && thread->where.leaves_loop(frame, address)) {
    const untraced own_work;
    note_loop_exit(block_runner::current()->running_wave(), thread->number % warpSize);
  }
  if (thread->where.visit(frame, address) && --thread->turns_left == 0) {
    thread->turns_left = turns_per_pause;
    block_runner::current()->pause(state::in_loop);
  }
}

}  // namespace
}  // namespace warpsafe_sim

extern "C" {

[[gnu::no_sanitize("address", "undefined")]] void warpsafe_sim_block() {
  warpsafe_sim::gpu_thread* const thread = warpsafe_sim::traced_thread;
  if (thread == nullptr) {
    return;
  }
  const auto* const frame = WARPSAFE_SIM_FRAME;
  if (!thread->where.try_visit(frame->caller, frame->return_address, thread->turns_left)) {
    warpsafe_sim::visit(thread, frame->caller, frame->return_address);
  }
}

#define WARPSAFE_SIM_ACCESS(kind, bytes, writes)                            \
  void warpsafe_sim_##kind##bytes(void* address) {                          \
    warpsafe_sim::check_access(WARPSAFE_SIM_FRAME, address, bytes, writes); \
  }                                                                         \
  void warpsafe_sim_volatile_##kind##bytes(void* address) {                 \
    warpsafe_sim::check_access(WARPSAFE_SIM_FRAME, address, bytes, writes); \
    warpsafe_sim::keep_in_step(WARPSAFE_SIM_FRAME, address);                \
  }
#define WARPSAFE_SIM_ACCESSES(bytes) \
  WARPSAFE_SIM_ACCESS(read, bytes, false) WARPSAFE_SIM_ACCESS(write, bytes, true)

// The memory orders that follow these arguments are ignored: the strongest serves for all.
// NOLINTBEGIN(bugprone-macro-parentheses, readability-non-const-parameter)
#define WARPSAFE_SIM_UPDATE(bits, name, builtin)                                       \
  std::uint##bits##_t warpsafe_sim_atomic##bits##_##name(std::uint##bits##_t* address, \
                                                         std::uint##bits##_t value) {  \
    warpsafe_sim::check_access(WARPSAFE_SIM_FRAME, address, sizeof value, true);       \
    return builtin(address, value, __ATOMIC_SEQ_CST);                                  \
  }
#define WARPSAFE_SIM_COMPARE(bits, name)                                                        \
  bool warpsafe_sim_atomic##bits##_##name(                                                      \
      std::uint##bits##_t* address, std::uint##bits##_t* expected, std::uint##bits##_t value) { \
    warpsafe_sim::check_access(WARPSAFE_SIM_FRAME, address, sizeof value, true);                \
    return __atomic_compare_exchange_n(address, expected, value, false, __ATOMIC_SEQ_CST,       \
                                       __ATOMIC_SEQ_CST);                                       \
  }
#define WARPSAFE_SIM_ATOMICS(bits)                                                     \
  std::uint##bits##_t warpsafe_sim_atomic##bits##_load(std::uint##bits##_t* address) { \
    warpsafe_sim::check_access(WARPSAFE_SIM_FRAME, address, sizeof *address, false);   \
    return __atomic_load_n(address, __ATOMIC_SEQ_CST);                                 \
  }                                                                                    \
  WARPSAFE_SIM_UPDATE(bits, store, __atomic_exchange_n)                                \
  WARPSAFE_SIM_UPDATE(bits, exchange, __atomic_exchange_n)                             \
  WARPSAFE_SIM_UPDATE(bits, fetch_add, __atomic_fetch_add)                             \
  WARPSAFE_SIM_UPDATE(bits, fetch_sub, __atomic_fetch_sub)                             \
  WARPSAFE_SIM_UPDATE(bits, fetch_and, __atomic_fetch_and)                             \
  WARPSAFE_SIM_UPDATE(bits, fetch_or, __atomic_fetch_or)                               \
  WARPSAFE_SIM_UPDATE(bits, fetch_xor, __atomic_fetch_xor)                             \
  WARPSAFE_SIM_COMPARE(bits, compare_exchange_strong)                                  \
  WARPSAFE_SIM_COMPARE(bits, compare_exchange_weak)

// clang-format off
WARPSAFE_SIM_ACCESSES(1)
WARPSAFE_SIM_ACCESSES(2)
WARPSAFE_SIM_ACCESSES(4)
WARPSAFE_SIM_ACCESSES(8)
WARPSAFE_SIM_ACCESSES(16)
WARPSAFE_SIM_ATOMICS(8)
WARPSAFE_SIM_ATOMICS(16)
WARPSAFE_SIM_ATOMICS(32)
WARPSAFE_SIM_ATOMICS(64)
// NOLINTEND(bugprone-macro-parentheses, readability-non-const-parameter)

void warpsafe_sim_read_range(void* address, std::size_t bytes) {
  warpsafe_sim::check_access(WARPSAFE_SIM_FRAME, address, bytes, false);
}
// clang-format on

void warpsafe_sim_write_range(void* address, std::size_t bytes) {
  warpsafe_sim::check_access(WARPSAFE_SIM_FRAME, address, bytes, true);
}

void warpsafe_sim_fence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void warpsafe_sim_nothing() {}
}
