// Devices, their memory, and errors.
#include "devices.h"

#include <sim/limits.h>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace warp::sim::detail {
namespace {

thread_local hipError_t last_error = hipSuccess;
thread_local int current_device = 0;

/// One device for each architecture of the build, unless WARPSAFE_SIM_DEVICES lists others.
std::vector<int> read_widths() {
  const char* const setting = std::getenv("WARPSAFE_SIM_DEVICES");
  if (setting == nullptr) {
    return {WARPSAFE_SIM_WIDTHS};
  }
  std::string text = setting;
  for (char& letter : text) {
    const bool separator = letter == ',' || letter == ';';
    letter = separator ? ' ' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  std::vector<int> widths;
  std::istringstream names(text);
  for (std::string name; names >> name;) {
    if (name != "sim32" && name != "sim64") {
      std::fprintf(stderr,
                   "warpsafe: WARPSAFE_SIM_DEVICES has '%s', so there is no device; list only "
                   "sim32 and sim64\n",
                   name.c_str());
      return {};
    }
    widths.push_back(std::stoi(name.substr(3)));
  }
  return widths;
}

const std::vector<int>& widths() {
  static const std::vector<int> all = read_widths();
  return all;
}

hipError_t check_ordinal(int ordinal) {
  if (widths().empty()) {
    return remember(hipErrorNoDevice);
  }
  const bool exists = ordinal >= 0 && ordinal < static_cast<int>(widths().size());
  return exists ? hipSuccess : remember(hipErrorInvalidDevice);
}

std::pair<const char*, const char*> name_and_meaning(hipError_t error) {
  switch (error) {
    case hipSuccess:
      return {"hipSuccess", "no error"};
    case hipErrorInvalidValue:
      return {"hipErrorInvalidValue", "invalid argument"};
    case hipErrorOutOfMemory:
      return {"hipErrorOutOfMemory", "out of memory"};
    case hipErrorInvalidConfiguration:
      return {"hipErrorInvalidConfiguration", "the grid or block is beyond the device's limits"};
    case hipErrorInsufficientDriver:
      return {"hipErrorInsufficientDriver", "the driver is too old"};
    case hipErrorNoDevice:
      return {"hipErrorNoDevice", "WARPSAFE_SIM_DEVICES lists no device"};
    case hipErrorInvalidDevice:
      return {"hipErrorInvalidDevice", "no device has that number"};
    case hipErrorIllegalState:
      return {"hipErrorIllegalState", "the stream's capture is in another state"};
    case hipErrorLaunchFailure:
      return {"hipErrorLaunchFailure", "the simulator found a fault and printed it on stderr"};
    case hipErrorStreamCaptureUnsupported:
      return {"hipErrorStreamCaptureUnsupported", "not permitted while a stream is capturing"};
  }
  return {"hipErrorUnknown", "unknown error"};
}

}  // namespace

int lanes_of(int ordinal) { return widths()[ordinal]; }

int worker_count() {
  // Each may hold 1024 guarded stacks, and Linux allows a process about 65,000 mappings.
  constexpr int most = 16;
  static const int count =
      std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, most);
  return count;
}

hipError_t remember(hipError_t error) {
  if (error != hipSuccess) {
    last_error = error;
  }
  return error;
}

}  // namespace warp::sim::detail

namespace sim = warp::sim::detail;

const char* hipGetErrorName(hipError_t error) { return sim::name_and_meaning(error).first; }
const char* hipGetErrorString(hipError_t error) { return sim::name_and_meaning(error).second; }
hipError_t hipGetLastError() { return std::exchange(sim::last_error, hipSuccess); }

hipError_t hipGetDeviceCount(int* count) {
  *count = static_cast<int>(sim::widths().size());
  return sim::check_ordinal(0);
}

hipError_t hipGetDevice(int* ordinal) {
  *ordinal = sim::current_device;
  return sim::check_ordinal(*ordinal);
}

hipError_t hipSetDevice(int ordinal) {
  const hipError_t error = sim::check_ordinal(ordinal);
  if (error == hipSuccess) {
    sim::current_device = ordinal;
  }
  return error;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int ordinal) {
  if (const hipError_t error = sim::check_ordinal(ordinal); error != hipSuccess) {
    return error;
  }
  *properties = {"warpsafe CPU simulator",    "",
                 sim::lanes_of(ordinal),      sim::worker_count(),
                 sim::max_threads_per_block,  {sim::max_grid_x, sim::max_grid_y, sim::max_grid_z},
                 sim::shared_memory_per_block};
  std::snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "sim%d",
                properties->warpSize);
  return hipSuccess;
}

hipError_t hipDeviceSynchronize() { return sim::check_ordinal(sim::current_device); }

hipError_t hipMalloc(void** memory, std::size_t bytes) {
  constexpr std::size_t alignment = 256;  // What both vendors promise.
  *memory = nullptr;
  const bool failed = bytes != 0 && posix_memalign(memory, alignment, bytes) != 0;
  return failed ? sim::remember(hipErrorOutOfMemory) : hipSuccess;
}

hipError_t hipFree(void* memory) {
  std::free(memory);
  return hipSuccess;
}

hipError_t hipMemcpy(void* to, const void* from, std::size_t bytes, hipMemcpyKind /*kind*/) {
  if (bytes == 0) {
    return hipSuccess;
  }
  if (to == nullptr || from == nullptr) {
    return sim::remember(hipErrorInvalidValue);
  }
  std::memcpy(to, from, bytes);
  return hipSuccess;
}

hipError_t hipMemset(void* memory, int value, std::size_t bytes) {
  if (memory == nullptr && bytes != 0) {
    return sim::remember(hipErrorInvalidValue);
  }
  std::fill_n(static_cast<unsigned char*>(memory), bytes, value);
  return hipSuccess;
}
