// Wrappers of HIP's calls, for what HSA is not told: whose host memory it is, and which code is
// missing.
#include "run/hsa/session.h"
#include "run/hsa/tracing.h"
#include "run/text.h"

// Last, because it includes HIP's header.
#include "run/hsa/real_hip.h"

using namespace warp::detail::run;

namespace {

hipError_t watching(hipError_t error, void* const* memory) {
  if (error == hipSuccess) {
    trace_host_memory(*memory);
  }
  return error;
}

/// A program may try several code objects, so this is only a hint.
hipError_t noting_missing_code(hipError_t error) {
  if (error == hipErrorNoBinaryForGpu || error == hipErrorInvalidKernelFile ||
      error == hipErrorInvalidImage || error == hipErrorInvalidDeviceFunction) {
    finding reason = no_code(this_session().devices.front().spec.id());
    reason.summary = "the program seems to have no code for this target";
    reason.found = concat("a call that gave ", WARPSAFE_REAL(const char*, hipGetErrorName)(error));
    tell({.subject = message::topic::hint, .about = reason});
  }
  return error;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

// HSA cannot tell the program's host memory from HIP's own, whose contents vary with the width.
hipError_t hipHostMalloc(void** memory, size_t size, unsigned flags) {
  return watching(WARPSAFE_HIP(hipHostMalloc)(memory, size, flags), memory);
}

hipError_t hipHostAlloc(void** memory, size_t size, unsigned flags) {
  return watching(WARPSAFE_HIP(hipHostAlloc)(memory, size, flags), memory);
}

hipError_t hipMallocManaged(void** memory, size_t size, unsigned flags) {
  return watching(WARPSAFE_HIP(hipMallocManaged)(memory, size, flags), memory);
}

hipError_t hipHostRegister(void* memory, size_t size, unsigned flags) {
  return watching(WARPSAFE_HIP(hipHostRegister)(memory, size, flags), &memory);
}

hipError_t hipDeviceSynchronize() {
  const hipError_t error = WARPSAFE_HIP(hipDeviceSynchronize)();
  trace_idle_device();
  return error;
}

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return noting_missing_code(WARPSAFE_HIP(hipModuleLoad)(module, path));
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return noting_missing_code(WARPSAFE_HIP(hipModuleLoadData)(module, image));
}

// Any other call that needs the code fails too, and the program then prints its error.
const char* hipGetErrorString(hipError_t error) {
  return WARPSAFE_REAL(const char*, hipGetErrorString)(noting_missing_code(error));
}

const char* hipGetErrorName(hipError_t error) {
  return WARPSAFE_REAL(const char*, hipGetErrorName)(noting_missing_code(error));
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
