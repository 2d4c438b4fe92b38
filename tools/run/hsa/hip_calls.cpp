// HIP turns some launches down by itself, so they never reach HSA. These wrappers say why.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>
#include <link.h>

#include <map>

#include "run/hsa/session.h"
#include "run/machine/demangle.h"
#include "run/text.h"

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

/// ROCm 7.2 crashes in a launch of a kernel that has no code for the device, so this asks first.
void require_code(const void* function, hipStream_t stream) {
  const char* const name = immortal<kernel_names>().find(function);
  const int ordinal = current_device();
  const bool is_default_stream =
      stream == nullptr || stream == hipStreamLegacy || stream == hipStreamPerThread;
  if (name == nullptr || ordinal < 0 ||
      (!is_default_stream && WARPSAFE_REAL(int, hipGetStreamDeviceId)(stream) != ordinal)) {
    return;
  }
  hipFunction_t loaded = nullptr;
  hipDeviceProp_t properties{};
  if (WARPSAFE_HIP(hipGetFuncBySymbol)(&loaded, function) != hipSuccess &&
      WARPSAFE_HIP(hipGetDevicePropertiesR0600)(&properties, ordinal) == hipSuccess) {
    finding reason = no_code(properties.gcnArchName);
    reason.kernel = demangled(name);
    stop(reason);
  }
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
  require_code(function, stream);
  return WARPSAFE_HIP(hipLaunchKernel)(function, grid, block, arguments, shared, stream);
}

hipError_t hipLaunchKernel_spt(const void* function, dim3 grid, dim3 block, void** arguments,
                               size_t shared, hipStream_t stream) {
  require_code(function, stream);
  return WARPSAFE_HIP(hipLaunchKernel_spt)(function, grid, block, arguments, shared, stream);
}

hipError_t hipExtLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                              size_t shared, hipStream_t stream, hipEvent_t start, hipEvent_t end,
                              int flags) {
  require_code(function, stream);
  return WARPSAFE_HIP(hipExtLaunchKernel)(function, grid, block, arguments, shared, stream, start,
                                          end, flags);
}

hipError_t hipLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                      unsigned shared, hipStream_t stream) {
  require_code(function, stream);
  return WARPSAFE_HIP(hipLaunchCooperativeKernel)(function, grid, block, arguments, shared, stream);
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
