// Reaches HIP's own functions from the wrappers that stand in front of them.
#pragma once

#include <string>

#include "run/machine/launch.h"

// Last, because ROCm 6 defines a macro that breaks the standard headers.
#include <hip/hip_runtime_api.h>

namespace warp::detail::run {

/// Stops the run if HIP lacks the function.
void* find_in_hip(const char* name);

finding no_code(const std::string& target_id);

}  // namespace warp::detail::run

// C++ overloads many of HIP's names, so the type comes from the arguments.
#define WARPSAFE_REAL(result, name)                                          \
  [](auto... given) {                                                        \
    static void* const real = find_in_hip(#name);                            \
    return reinterpret_cast<result (*)(decltype(given)...)>(real)(given...); \
  }
#define WARPSAFE_HIP(name) WARPSAFE_REAL(hipError_t, name)
