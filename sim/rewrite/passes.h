// The steps from the kernel language to C++. <sim/translated.h> defines the names that they write.
#pragma once

#include "source.h"

namespace warp::sim::rewrite {

#ifdef __clang__  // This program is built by the compiler that it runs.
constexpr bool is_clang = true;
#else
constexpr bool is_clang = false;
#endif

/// `kernel<<<shape>>>(arguments)` becomes `(pending_launch(shape), kernel(arguments))`, and each
/// kernel hands its body to that launch. The compiler thus resolves the call as it would on a GPU.
void translate_launches(source& code);

/// A __shared__ variable becomes a reference to memory that belongs to the running block.
void translate_shared_memory(source& code);

/// Leaves each loop one jump back to its start, which is how the scheduler counts its turns.
void translate_loops(source& code);

/// If a loop starts at `at` whose turns a GPU's compiler may regroup, has it note each lane's
/// route.
void note_routes(source& code, int at);

/// Refuses a vendor's own headers, and warns of tests for a device pass.
void check_headers(const source& code, bool warns);

/// How to compile a translated file so that the scheduler can follow its threads.
struct instrumentation {
  std::vector<const char*> flags;
  std::string epilogue;  ///< Source text that directs the compiler's hooks to the simulator's.
};

instrumentation choose_instrumentation(const source& code, bool is_for_a_debugger);

}  // namespace warp::sim::rewrite
