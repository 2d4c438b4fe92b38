// Usage: launches WAY THREADS
// Every way to start a kernel. Each ignores HIP's error.
#include <dlfcn.h>
#include <hip/hip_ext.h>

#include "scenario.h"

namespace {

unsigned threads = 0;
int* started = nullptr;
void* arguments[] = {static_cast<void*>(&started)};

__global__ void count_threads(int* count) { atomicAdd(count, 1); }

const void* const kernel = reinterpret_cast<const void*>(count_threads);

hipFunction_t loaded() {
  hipFunction_t function = nullptr;
  must(hipGetFuncBySymbol(&function, kernel));
  return function;
}

void* in_hips_library(const char* name) {
  const std::string file = "libamdhip64.so." + std::to_string(HIP_VERSION_MAJOR);
  return dlsym(dlopen(file.c_str(), RTLD_LAZY), name);
}

hipError_t module_launch(void* entry) {
  return reinterpret_cast<decltype(&hipModuleLaunchKernel)>(entry)(loaded(), 2, 1, 1, threads, 1, 1,
                                                                   0, nullptr, arguments, nullptr);
}

// As Triton does.
hipError_t by_proc_address() {
  const auto find =
      reinterpret_cast<decltype(&hipGetProcAddress)>(in_hips_library("hipGetProcAddress"));
  void* entry = nullptr;
  hipDriverProcAddressQueryResult status{};
  must(find("hipModuleLaunchKernel", &entry, HIP_VERSION_MAJOR * 100 + HIP_VERSION_MINOR, 0,
            &status));
  return module_launch(entry);
}

hipError_t by_graph() {
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  hipGraphExec_t ready = nullptr;
  const hipKernelNodeParams launch{threads, nullptr, const_cast<void*>(kernel), 2, arguments, 0};
  must(hipGraphCreate(&graph, 0));
  if (const hipError_t error = hipGraphAddKernelNode(&node, graph, nullptr, 0, &launch)) {
    return error;
  }
  must(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  return hipGraphLaunch(ready, nullptr);
}

std::map<std::string, hipError_t (*)()> ways() {
  return {
      {"plain", [] { return hipLaunchKernel(kernel, 2, threads, arguments, 0, nullptr); }},
      {"per_thread", [] { return hipLaunchKernel_spt(kernel, 2, threads, arguments, 0, nullptr); }},
      {"ext",
       [] {
         return hipExtLaunchKernel(kernel, 2, threads, arguments, 0, nullptr, nullptr, nullptr, 0);
       }},
      {"cooperative",
       [] { return hipLaunchCooperativeKernel(kernel, 2, threads, arguments, 0, nullptr); }},
      {"cooperative_per_thread",
       [] { return hipLaunchCooperativeKernel_spt(kernel, 2, threads, arguments, 0, nullptr); }},
      {"module", [] { return module_launch(reinterpret_cast<void*>(hipModuleLaunchKernel)); }},
      {"module_cooperative",
       [] {
         return hipModuleLaunchCooperativeKernel(loaded(), 2, 1, 1, threads, 1, 1, 0, nullptr,
                                                 arguments);
       }},
      {"module_ext",
       [] {
         return hipExtModuleLaunchKernel(loaded(), 2 * threads, 1, 1, threads, 1, 1, 0, nullptr,
                                         arguments, nullptr);
       }},
      {"dlsym", [] { return module_launch(in_hips_library("hipModuleLaunchKernel")); }},
      {"proc_address", by_proc_address},
      {"graph", by_graph},
#if HIP_VERSION_MAJOR >= 7
      {"config",
       [] {
         const hipLaunchConfig_t config{2, threads, 0, nullptr, nullptr, 0};
         return hipLaunchKernelExC(&config, kernel, arguments);
       }},
      {"driver_config",
       [] {
         const HIP_LAUNCH_CONFIG config{2, 1, 1, threads, 1, 1, 0, nullptr, nullptr, 0};
         return hipDrvLaunchKernelEx(&config, loaded(), arguments, nullptr);
       }},
#endif
  };
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) {
    for (const auto& way : ways()) {
      std::puts(way.first.c_str());
    }
    return 0;
  }
  threads = std::stoi(words[2]);
  started = zeros(1);
  static_cast<void>(ways().at(words[1])());
  int total = 0;
  must(hipDeviceSynchronize());
  must(hipMemcpy(&total, started, sizeof total, hipMemcpyDefault));
  std::printf("%d\n", total);
  return 0;
}
