#pragma once

#include <hip/hip_runtime_api.h>

#include <cstddef>

/// Returns the error of a call from the enclosing function, if the call failed.
#define WARPSAFE_SIM_TRY(call)                                \
  if (const hipError_t error = (call); error != hipSuccess) { \
    return error;                                             \
  }

namespace warpsafe_sim {

/// Host threads that run one grid.
int worker_count();

/// The machine's own, which every simulated device shares.
std::size_t total_memory();

hipError_t check_current_device();

/// What a wait returns: the work is done, but may have made a report.
hipError_t finish_waiting();

/// Stores a result through a caller's pointer, which may be null.
template <class T>
hipError_t answer(T* result, same<T> value) {
  if (result == nullptr) {
    return remember(hipErrorInvalidValue);
  }
  *result = value;
  return hipSuccess;
}

}  // namespace warpsafe_sim
