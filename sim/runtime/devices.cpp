// Devices and errors.
#include "devices.h"

#include <sim/limits.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <thread>
#include <utility>

#include "reports.h"
#include "settings.h"

namespace warpsafe_sim {
namespace {

thread_local hipError_t last_error = hipSuccess;
thread_local int current_device = 0;

hipError_t check_ordinal(int ordinal) {
  if (device_widths().empty()) {
    return remember(hipErrorNoDevice);
  }
  const bool exists = ordinal >= 0 && ordinal < static_cast<int>(device_widths().size());
  return exists ? hipSuccess : remember(hipErrorInvalidDevice);
}

std::pair<const char*, const char*> name_and_meaning(hipError_t error) {
  switch (error) {
#define WARPSAFE_SIM_ERROR(name, value, meaning) \
  case name:                                     \
    return {#name, meaning};
    WARPSAFE_SIM_HIP_ERRORS(WARPSAFE_SIM_ERROR)
#undef WARPSAFE_SIM_ERROR
  }
  return {"hipErrorUnknown", "unknown error"};
}

}  // namespace

int worker_count() {
  // Each may hold 1024 guarded stacks, and Linux allows a process about 65,000 mappings.
  constexpr int most = 16;
  static const int count =
      std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, most);
  return count;
}

std::size_t total_memory() { return sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE); }

hipError_t check_current_device() { return check_ordinal(current_device); }

hipError_t finish_waiting() {
  return take_launch_failure() ? remember(hipErrorLaunchFailure) : check_current_device();
}

hipError_t remember(hipError_t error) {
  if (error != hipSuccess) {
    last_error = error;
  }
  return error;
}

}  // namespace warpsafe_sim

namespace sim = warpsafe_sim;

const char* hipGetErrorName(hipError_t error) { return sim::name_and_meaning(error).first; }
const char* hipGetErrorString(hipError_t error) { return sim::name_and_meaning(error).second; }
hipError_t hipGetLastError() { return std::exchange(sim::last_error, hipSuccess); }
hipError_t hipPeekAtLastError() { return sim::last_error; }

hipError_t hipInit(unsigned flags) {
  return flags != 0 ? sim::remember(hipErrorInvalidValue) : sim::check_ordinal(0);
}

hipError_t hipGetDeviceCount(int* count) {
  WARPSAFE_SIM_TRY(sim::answer(count, static_cast<int>(sim::device_widths().size())))
  return sim::check_ordinal(0);
}

hipError_t hipGetDevice(int* ordinal) {
  WARPSAFE_SIM_TRY(sim::answer(ordinal, sim::current_device))
  return sim::check_current_device();
}

hipError_t hipSetDevice(int ordinal) {
  WARPSAFE_SIM_TRY(sim::check_ordinal(ordinal))
  sim::current_device = ordinal;
  return hipSuccess;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  WARPSAFE_SIM_TRY(sim::check_ordinal(ordinal))
  hipDeviceProp_t device{};
  device.warpSize = sim::device_widths()[ordinal];
  std::snprintf(device.name, sizeof device.name, "warpsafe CPU simulator");
  std::snprintf(device.gcnArchName, sizeof device.gcnArchName, "sim%d", device.warpSize);
  device.multiProcessorCount = sim::worker_count();
  device.maxThreadsPerBlock = device.maxThreadsPerMultiProcessor = sim::max_threads_per_block;
  std::fill_n(device.maxThreadsDim, 3, sim::max_threads_per_block);
  device.maxGridSize[0] = sim::max_grid_x;
  device.maxGridSize[1] = sim::max_grid_y;
  device.maxGridSize[2] = sim::max_grid_z;
  device.managedMemory = device.canMapHostMemory = 1;
  device.sharedMemPerBlock = device.sharedMemPerBlockOptin = device.sharedMemPerMultiprocessor =
      sim::shared_memory_per_block;
  device.totalGlobalMem = sim::total_memory();
  return sim::answer(properties, device);
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int ordinal) {
  hipDeviceProp_t device{};
  WARPSAFE_SIM_TRY(hipGetDeviceProperties(&device, ordinal))
  switch (attribute) {
#define WARPSAFE_SIM_ATTRIBUTE(name, member) \
  case name:                                 \
    return sim::answer(value, static_cast<int>(device.member));
    WARPSAFE_SIM_HIP_ATTRIBUTES(WARPSAFE_SIM_ATTRIBUTE)
#undef WARPSAFE_SIM_ATTRIBUTE
  }
  return sim::remember(hipErrorInvalidValue);
}

hipError_t hipDeviceSynchronize() { return sim::finish_waiting(); }
hipError_t hipDeviceReset() { return sim::check_current_device(); }
hipError_t hipRuntimeGetVersion(int* version) { return sim::answer(version, HIP_VERSION); }
hipError_t hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }
