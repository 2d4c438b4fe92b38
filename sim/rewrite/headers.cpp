#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <set>

#include "passes.h"

namespace warp::sim::rewrite {
namespace {

std::string without_links(const char* path) {
  char resolved[PATH_MAX];
  return realpath(path, resolved) != nullptr ? resolved : path;
}

/// Written with the simulator in mind.
bool is_ours(const std::string& name) {
  static const std::string root = without_links(WARPSAFE_ROOT);
  const std::string path = without_links(name.c_str());
  return starts_with(path, root + "/sim/") || starts_with(path, root + "/include/") ||
         starts_with(path, root + "/kernels/");
}

/// Whether the file has a vendor's name, in a folder that holds a real runtime's header.
bool is_from_a_toolkit(const std::string& path) {
  for (std::size_t slash = path.find('/'); slash < path.size(); slash = path.find('/', slash + 1)) {
    const std::string folder = path.substr(0, slash + 1);
    for (const char* prefix : {"cub",      "cuda",     "cuComplex", "cufft",   "curand",
                               "cusolver", "cusparse", "cccl/",     "crt/",    "cooperative_groups",
                               "device_",  "driver_",  "hip",       "mma.h",   "nccl",
                               "rccl",     "roc",      "sm_",       "thrust/", "vector_"}) {
      if (starts_with(path.c_str() + folder.size(), prefix) &&
          (access((folder + "cuda_runtime_api.h").c_str(), F_OK) == 0 ||
           access((folder + "hip/hip_runtime_api.h").c_str(), F_OK) == 0)) {
        return true;
      }
    }
  }
  return false;
}

/// One compilation serves the host and both widths, so it has none of a device pass's macros.
void warn_of_device_pass_macros(const std::string& path) {
  const std::string text = read_file(path);
  for (const char* macro : {"__CUDA_ARCH", "__NVPTX__", "__HIP_DEVICE_COMPILE__", "__HIP_ARCH_",
                            "__AMDG", "__amdgcn_", "__GFX", "__gfx"}) {
    for (const char* at = text.c_str(); (at = std::strstr(at, macro)) != nullptr; ++at) {
      const char* start = at;
      while (start != text.c_str() &&
             (start[-1] != '\n' || (start - 1 != text.c_str() && start[-2] == '\\'))) {
        --start;
      }
      if (start[std::strspn(start, " \t")] != '#') {
        continue;
      }
      const auto line = 1 + std::count(text.c_str(), at, '\n');
      std::fprintf(
          stderr,
          "%s:%td: warning: warpsafe: the simulator does not define %.*s, so its kernels take "
          "the host's branch here and wherever else this file tests it; warpsafe-run runs "
          "the real device pass\n",
          path.c_str(), line, static_cast<int>(std::strcspn(at, " \t\r\n)<>=")), at);
      return;
    }
  }
}

}  // namespace

void check_headers(const source& code, bool warns) {
  std::set<std::string_view> seen;
  for (const source_file& file : code.files()) {
    if (!seen.insert(file.name).second || is_ours(file.name)) {
      continue;
    }
    if (is_from_a_toolkit(file.name)) {
      throw refusal{file.name +
                    ":1: error: warpsafe: the simulator has no such header\n"
                    "  expected: one of the headers that docs/simulator.md lists\n"
                    "  found:    a GPU toolkit's own, which a host compiler would misread\n"
                    "  remedy:   build the program with ROCm, and run it under warpsafe-run"};
    }
    if (warns) {
      warn_of_device_pass_macros(file.name);
    }
  }
}

}  // namespace warp::sim::rewrite
