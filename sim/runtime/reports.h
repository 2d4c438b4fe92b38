#pragma once

#include <sim/execution.h>

#include <functional>
#include <string>

#include "path.h"

namespace warpsafe_sim {

/// One object for each type. It is never destroyed, since static destructors may call the runtime.
template <class T>
T& lasting() {
  static T* const only = new T;
  return *only;
}

struct fault_kind {
  const char* name;
  const char* summary;
  const char* remedy;
};

namespace fault {
constexpr fault_kind inactive_lane{
    "inactive-lane", "a shuffle reads an inactive lane",
    "keep that lane in the shuffle with a neutral value, or pass a width"};
constexpr fault_kind sync_mask{"sync-mask", "a mask does not match the lanes that arrive",
                               "take the mask from __ballot or __activemask, and keep it in 64 "
                               "bits; call __syncwarp() with no mask"};
constexpr fault_kind missed_barrier{
    "missed-barrier", "some threads never reach a barrier",
    "bring every thread of the block to the barrier, and guard only the work"};
constexpr fault_kind split_barrier{"split-barrier",
                                   "some threads never reach a barrier, but wait at another",
                                   "move the barrier out of the branch"};
constexpr fault_kind loop_exit{
    "loop-exit", "a vote on the way out of a loop has lanes that only the GPU's compiler knows",
    "move the vote after the loop, or out of the branch; warpsafe-run shows what one build does"};
constexpr fault_kind loop_route{
    "loop-route", "a GPU's compiler may keep apart lanes that went round a loop in different ways",
    "write a | b for a || b, or make it a for loop with a step; warpsafe-run shows what one build "
    "does"};
constexpr fault_kind shared_overrun{
    "shared-overrun", "a write outside shared memory",
    "size it for the narrowest wave; a build with -fsanitize=address finds the write"};
constexpr fault_kind trap{"trap", "a thread called __trap",
                          "see the condition that leads to this call"};
constexpr fault_kind wide_tile{
    "wide-tile", "a tile is wider than the wave",
    "use tiles of 32 lanes or fewer, which every GPU has, or choose the size from warpSize"};
constexpr fault_kind stack_overflow{"stack-overflow", "a thread overflowed its stack",
                                    "end the recursion, or move large arrays to device memory"};
}  // namespace fault

struct finding {
  fault_kind kind;
  call_site site;
  int thread;  ///< Its number in the running block, or -1 if it is not known.
  std::string expected;
  std::string found;
};

/// Describes a finding in the running block. Calling the result prints it, once for each kernel and
/// line. `where` adds the callers.
std::function<void()> prepare_report(const finding& what, const path* where);

inline void report(const finding& what, const path* where = nullptr) {
  prepare_report(what, where)();
}

/// Whether a report was made since the last call.
bool take_launch_failure();

/// Has ASan's reports followed by the kernel, block and lane.
void annotate_asan_reports();

/// Has a GPU thread that overflows its stack say so, while this host thread runs blocks.
void watch_for_stack_overflow();

/// For what a GPU compiler would have refused, and a host compiler cannot tell.
[[noreturn]] void abort_at(call_site site, const std::string& reason);

[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);

}  // namespace warpsafe_sim
