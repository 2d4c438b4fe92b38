// HIP turns some launches down by itself, so they never reach HSA. These wrappers say why.
#include <map>

#include "run/hsa/refused_launch.h"
#include "run/hsa/session.h"
#include "run/machine/comgr.h"

// Last, because it includes HIP's header.
#include "run/hsa/real_hip.h"

using namespace warp::detail::run;

namespace {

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

hipError_t hipLaunchCooperativeKernel_spt(const void* function, dim3 grid, dim3 block,
                                          void** arguments, unsigned shared, hipStream_t stream) {
  return checked_launch(function, grid, block, shared, stream, [&] {
    return WARPSAFE_HIP(hipLaunchCooperativeKernel_spt)(function, grid, block, arguments, shared,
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

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned grid_x,
                                            unsigned grid_y, unsigned grid_z, unsigned block_x,
                                            unsigned block_y, unsigned block_z, unsigned shared,
                                            hipStream_t stream, void** arguments) {
  return checked_launch(function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared,
                        device_for(stream), [&] {
                          return WARPSAFE_HIP(hipModuleLaunchCooperativeKernel)(
                              function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared,
                              stream, arguments);
                        });
}

// This one's grid is in threads.
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, u32 grid_x, u32 grid_y, u32 grid_z,
                                    u32 block_x, u32 block_y, u32 block_z, size_t shared,
                                    hipStream_t stream, void** arguments, void** extra,
                                    hipEvent_t start, hipEvent_t end, u32 flags) {
  const auto blocks = [](u64 threads, u64 block) {
    return static_cast<u32>(block == 0 ? threads : round_up(threads, block) / block);
  };
  return checked_launch(function,
                        {blocks(grid_x, block_x), blocks(grid_y, block_y), blocks(grid_z, block_z)},
                        {block_x, block_y, block_z}, shared, device_for(stream), [&] {
                          return WARPSAFE_HIP(hipExtModuleLaunchKernel)(
                              function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared,
                              stream, arguments, extra, start, end, flags);
                        });
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph,
                                 const hipGraphNode_t* before, size_t count,
                                 const hipKernelNodeParams* kernel) {
  const auto add = [&] {
    return WARPSAFE_HIP(hipGraphAddKernelNode)(node, graph, before, count, kernel);
  };
  return kernel == nullptr ? add()
                           : checked_launch(kernel->func, kernel->gridDim, kernel->blockDim,
                                            kernel->sharedMemBytes, nullptr, add);
}

#if HIP_VERSION_MAJOR >= 7
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t* config, const void* function,
                              void** arguments) {
  const auto start = [&] { return WARPSAFE_HIP(hipLaunchKernelExC)(config, function, arguments); };
  return config == nullptr ? start()
                           : checked_launch(function, config->gridDim, config->blockDim,
                                            config->dynamicSmemBytes, config->stream, start);
}

hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG* config, hipFunction_t function,
                                void** arguments, void** extra) {
  const auto start = [&] {
    return WARPSAFE_HIP(hipDrvLaunchKernelEx)(config, function, arguments, extra);
  };
  return config == nullptr
             ? start()
             : checked_launch(function, {config->gridDimX, config->gridDimY, config->gridDimZ},
                              {config->blockDimX, config->blockDimY, config->blockDimZ},
                              config->sharedMemBytes, device_for(config->hStream), start);
}
#endif
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier)
