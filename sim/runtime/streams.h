#pragma once

#include <hip/hip_runtime_api.h>

#include <functional>

namespace warpsafe_sim {

/// Does the work now, or records it if the stream is capturing.
hipError_t enqueue(hipStream_t stream, const std::function<hipError_t()>& work);

}  // namespace warpsafe_sim
