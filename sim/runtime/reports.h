#pragma once

#include <sim/execution.h>

#include <cstdint>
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

enum class fault : std::uint8_t {
  inactive_lane,
  sync_mask,
  missed_barrier,
  split_barrier,
  loop_exit,
  loop_route,
  shared_overrun,
  trap,
  wide_tile,
};

/// The first few, after which hardware may still give the intended answer.
constexpr unsigned ignorable_faults = 6;

struct fault_kind {
  const char* name;
  const char* summary;
  const char* remedy;
};

inline constexpr fault_kind fault_kinds[] = {
    {"inactive-lane", "a shuffle reads an inactive lane",
     "keep that lane in the shuffle with a neutral value, or pass a width"},
    {"sync-mask", "a mask does not match the lanes that arrive",
     "take the mask from __ballot or __activemask, and keep it in 64 bits; call __syncwarp() with "
     "no mask"},
    {"missed-barrier", "some threads never reach a barrier",
     "bring every thread of the block to the barrier, and guard only the work"},
    {"split-barrier", "some threads never reach a barrier, but wait at another",
     "move the barrier out of the branch"},
    {"loop-exit", "a vote on the way out of a loop has lanes that only the GPU's compiler knows",
     "move the vote after the loop, or out of the branch; warpsafe-run shows what one build does"},
    {"loop-route", "a GPU's compiler may keep apart lanes that went round a loop in different ways",
     "write a | b for a || b, or make it a for loop with a step; warpsafe-run shows what one build "
     "does"},
    {"shared-overrun", "a write outside shared memory",
     "size it for the narrowest wave; a build with -fsanitize=address finds the write"},
    {"trap", "a thread called __trap", "see the condition that leads to this call"},
    {"wide-tile", "a tile is wider than the wave",
     "use tiles of 32 lanes or fewer, which every GPU has, or choose the size from warpSize"},
};

struct finding {
  fault kind;
  call_site site;
  int thread;  ///< Its number in the running block, or -1 if it is not known.
  std::string expected;
  std::string found;
};

/// Describes a finding in the running block. Calling the result prints it, once for each kernel and
/// line. `where` adds the callers.
std::function<void()> prepare_report(const finding& fault, const path* where);

inline void report(const finding& fault, const path* where = nullptr) {
  prepare_report(fault, where)();
}

/// Whether a report was made since the last call.
bool take_launch_failure();

/// Has ASan's reports followed by the kernel, block and lane.
void annotate_asan_reports();

/// Has a GPU thread that overflows its stack say so, while this host thread runs blocks.
void watch_for_stack_overflow();

[[gnu::format(printf, 1, 2)]] std::string format(const char* pattern, ...);

}  // namespace warpsafe_sim
