// The host side of CUDA, HIP or the simulator under one spelling. Plain C++ can include it.
#pragma once

#include <warp/backend.h>
#include <warp/status.h>

/// WARPSAFE_GPU(StreamCreate) is cudaStreamCreate or hipStreamCreate.
#ifdef WARPSAFE_BACKEND_CUDA
#include <cuda_runtime_api.h>
#define WARPSAFE_GPU(name) cuda##name
#else
#include <hip/hip_runtime_api.h>
#if HIP_VERSION_MAJOR < 7 && !defined(__HIP__)
// ROCm 6 defines it as nothing in plain C++, which breaks libstdc++'s <chrono>.
#undef __noinline__
#endif
#define WARPSAFE_GPU(name) hip##name
#endif

namespace warp {

/// A runtime call's result as a status. `action` says what was being done.
inline status to_status(WARPSAFE_GPU(Error_t) error, const char* action) {
  if (error == WARPSAFE_GPU(Success)) {
    return {};
  }
  const bool absent =
      error == WARPSAFE_GPU(ErrorNoDevice) || error == WARPSAFE_GPU(ErrorInsufficientDriver);
  return status::failure(absent ? status_code::no_device : status_code::runtime_error,
                         "%s failed with %s: %s", action, WARPSAFE_GPU(GetErrorName)(error),
                         WARPSAFE_GPU(GetErrorString)(error));
}

inline status device_count(int& count) {
  count = 0;
  return to_status(WARPSAFE_GPU(GetDeviceCount)(&count), "counting devices");
}

/// Makes a device current for this host thread.
inline status set_device(int ordinal) {
  return to_status(WARPSAFE_GPU(SetDevice)(ordinal), "selecting a device");
}

inline status synchronize(stream_t stream) {
  return to_status(WARPSAFE_GPU(StreamSynchronize)(stream), "waiting for a stream");
}

}  // namespace warp
