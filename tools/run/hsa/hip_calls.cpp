// HIP turns some launches down by itself, so they never reach HSA. These wrappers say why.
#include <dlfcn.h>
#include <link.h>

#include <map>

#include "run/hsa/refused_launch.h"
#include "run/hsa/session.h"
#include "run/hsa/tracing.h"
#include "run/machine/demangle.h"
#include "run/text.h"

// Last, because ROCm 6 defines a macro that breaks the standard headers.
#include <hip/hip_runtime_api.h>

using namespace warp::detail::run;

namespace {

/// RTLD_NEXT would miss a HIP that Python loaded for an extension module.
void* find_in_hip(const char* name) {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* found) {
        const std::string_view file = object->dlpi_name;
        const bool is_hip = file.substr(file.rfind('/') + 1).starts_with("libamdhip64");
        *static_cast<std::string*>(found) = is_hip ? file : "";
        return is_hip ? 1 : 0;
      },
      &path);
  void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    stop(finding{.kind = "rocm",
                 .summary = "the HIP runtime cannot be used",
                 .expected = concat("libamdhip64 from ROCm 6.4 or later, with ", name),
                 .found = path.empty() ? "no such library in the process" : path,
                 .remedy = "link the program with the shared HIP runtime of a newer ROCm"});
  }
  return function;
}

// C++ overloads many of HIP's names, so the type comes from the arguments.
#define WARPSAFE_REAL(result, name)                                          \
  [](auto... given) {                                                        \
    static void* const real = find_in_hip(#name);                            \
    return reinterpret_cast<result (*)(decltype(given)...)>(real)(given...); \
  }
#define WARPSAFE_HIP(name) WARPSAFE_REAL(hipError_t, name)

/// The kernels that the program's binaries hold, by the host's pointer to each.
class kernel_names {
 public:
  void add(const void* function, const char* name) {
    const std::scoped_lock lock(mutex_);
    names_[function] = name;
  }

  const char* find(const void* function) {
    const std::scoped_lock lock(mutex_);
    const auto found = names_.find(function);
    return found == names_.end() ? nullptr : found->second;
  }

 private:
  std::mutex mutex_;
  std::map<const void*, const char*> names_;
};

int current_device() {
  int ordinal = 0;
  return WARPSAFE_HIP(hipGetDevice)(&ordinal) == hipSuccess ? ordinal : -1;
}

finding no_code(const std::string& id) {
  const std::string chip = id.substr(0, id.find(':'));
  return {.kind = "no-code",
          .summary = "the program has no code for this target",
          .target = chip,
          .expected = "code for " + id,
          .found = "code for other targets only",
          .remedy = "build it with --offload-arch=" + chip +
                    ", or give --arch a target that warpsafe-audit lists for it"};
}

/// HIP numbers only the devices that the environment leaves visible, so this asks it which.
target target_of(int ordinal) {
  hipDeviceProp_t properties{};
  const bool is_known =
      WARPSAFE_HIP(hipGetDevicePropertiesR0600)(&properties, ordinal) == hipSuccess;
  return or_stop([&] { return parse_targets(is_known ? properties.gcnArchName : "").front(); });
}

/// Gives -1 for a stream of another device, which is left to HIP.
int device_for(hipStream_t stream) {
  const int ordinal = current_device();
  const bool is_default =
      stream == nullptr || stream == hipStreamLegacy || stream == hipStreamPerThread;
  return is_default || WARPSAFE_REAL(int, hipGetStreamDeviceId)(stream) == ordinal ? ordinal : -1;
}

/// Makes the launch, and reports a refusal even if the program ignores it. Everything is asked
/// first, since in ROCm 6 any later call would clear the launch's error.
template <class Launch>
hipError_t checked_launch(hipFunction_t function, dim3 grid, dim3 block, u64 dynamic_bytes,
                          int ordinal, Launch launch) {
  int bound = 0;
  int static_bytes = 0;
  if (ordinal < 0 || function == nullptr ||
      WARPSAFE_HIP(hipFuncGetAttribute)(&bound, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                                        function) != hipSuccess ||
      WARPSAFE_HIP(hipFuncGetAttribute)(&static_bytes, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                                        function) != hipSuccess) {
    return launch();
  }
  const requested_launch request{.blocks = {grid.x, grid.y, grid.z},
                                 .threads = {block.x, block.y, block.z},
                                 .shared_bytes = dynamic_bytes + static_bytes,
                                 .bound = static_cast<u32>(bound)};
  std::optional<finding> fault = explain_refusal(request, target_of(ordinal));
  if (fault) {
    fault->kernel = demangled(WARPSAFE_REAL(const char*, hipKernelNameRef)(function));
  }
  const hipError_t error = launch();
  const bool is_over_bound = u64{block.x} * block.y * block.z > request.bound;
  if (fault && (error != hipSuccess || is_over_bound) && this_session().checks(fault->kernel)) {
    this_session().report(*fault);
  }
  return error;
}

/// ROCm 7.2 crashes in a launch of a kernel that has no code for the device, so this asks first.
template <class Launch>
hipError_t checked_launch(const void* function, dim3 grid, dim3 block, u64 dynamic_bytes,
                          hipStream_t stream, Launch launch) {
  const char* const name = immortal<kernel_names>().find(function);
  const int ordinal = name != nullptr ? device_for(stream) : -1;
  hipFunction_t loaded = nullptr;
  if (ordinal >= 0 && WARPSAFE_HIP(hipGetFuncBySymbol)(&loaded, function) != hipSuccess) {
    finding reason = no_code(target_of(ordinal).id());
    reason.kernel = demangled(name);
    stop(reason);
  }
  return checked_launch(loaded, grid, block, dynamic_bytes, ordinal, launch);
}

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

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
extern "C" {

void __hipRegisterFunction(void** module, const void* function, char* symbol, const char* name,
                           unsigned limit, void* thread, void* block, void* block_size,
                           void* grid_size, int* wave_size) {
  immortal<kernel_names>().add(function, name);
  WARPSAFE_REAL(void, __hipRegisterFunction)(module, function, symbol, name, limit, thread, block,
                                             block_size, grid_size, wave_size);
}

hipError_t hipLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                           size_t shared, hipStream_t stream) {
  return checked_launch(function, grid, block, shared, stream, [&] {
    return WARPSAFE_HIP(hipLaunchKernel)(function, grid, block, arguments, shared, stream);
  });
}

hipError_t hipLaunchKernel_spt(const void* function, dim3 grid, dim3 block, void** arguments,
                               size_t shared, hipStream_t stream) {
  return checked_launch(function, grid, block, shared, stream, [&] {
    return WARPSAFE_HIP(hipLaunchKernel_spt)(function, grid, block, arguments, shared, stream);
  });
}

hipError_t hipExtLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                              size_t shared, hipStream_t stream, hipEvent_t start, hipEvent_t end,
                              int flags) {
  return checked_launch(function, grid, block, shared, stream, [&] {
    return WARPSAFE_HIP(hipExtLaunchKernel)(function, grid, block, arguments, shared, stream, start,
                                            end, flags);
  });
}

hipError_t hipLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                      unsigned shared, hipStream_t stream) {
  return checked_launch(function, grid, block, shared, stream, [&] {
    return WARPSAFE_HIP(hipLaunchCooperativeKernel)(function, grid, block, arguments, shared,
                                                    stream);
  });
}

hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y,
                                 unsigned grid_z, unsigned block_x, unsigned block_y,
                                 unsigned block_z, unsigned shared, hipStream_t stream,
                                 void** arguments, void** extra) {
  return checked_launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared,
                        device_for(stream), [&] {
                          return WARPSAFE_HIP(hipModuleLaunchKernel)(
                              function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared,
                              stream, arguments, extra);
                        });
}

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
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
