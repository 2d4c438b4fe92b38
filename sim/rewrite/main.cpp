// Usage: warpsafe-sim-compile [LAUNCHER...] COMPILER ARGUMENT... -o OBJECT -c SOURCE
// A compiler launcher that preprocesses SOURCE, translates the kernel language in it to C++, and
// compiles the result. If that fails, the translation is left in OBJECT.ii.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstring>

#include "passes.h"

namespace warp::sim::rewrite {
namespace {

using command = std::vector<const char*>;

bool succeeds(command words) {
  words.push_back(nullptr);
  pid_t child = 0;
  if (const int error = posix_spawnp(&child, words[0], nullptr, nullptr,
                                     const_cast<char**>(words.data()), environ)) {
    throw refusal{std::string("warpsafe: cannot run ") + words[0] + ": " + std::strerror(error)};
  }
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

void write_file(const std::string& path, const std::string& text) {
  std::FILE* const file = std::fopen(path.c_str(), "wb");
  const bool written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    throw refusal{"warpsafe: cannot write " + path};
  }
}

/// The last of the words that start with `prefix`, or nothing.
std::string_view last_option(const command& words, std::string_view prefix) {
  std::string_view found;
  for (const std::string_view word : words) {
    found = starts_with(word, prefix) ? word : found;
  }
  return found;
}

/// What nvcc and hipcc each provide unasked.
command dialect_flags(std::string_view path) {
  return path.size() > 3 && path.substr(path.size() - 3) == ".cu"
             ? command{"-D__CUDACC__", "-include", "cuda_runtime.h"}
             : command{"-D__HIPCC__", "-D__HIP_PLATFORM_AMD__", "-include", "hip/hip_runtime.h"};
}

command operator+(command words, const command& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

bool compile(const command& given) {
  command common;
  command preprocessing;
  const char* input = nullptr;
  const char* object = nullptr;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::string_view word = given[i];
    const bool has_value = i + 1 < given.size();
    if (word == "-o" && has_value) {
      object = given[++i];
    } else if (word == "-c" && has_value) {
      input = given[++i];
    } else if ((word == "-MT" || word == "-MF" || word == "-include") && has_value) {
      preprocessing.push_back(given[i]);
      preprocessing.push_back(given[++i]);
    } else {
      (word == "-MD" || word == "-MMD" ? preprocessing : common).push_back(given[i]);
    }
  }
  if (object == nullptr || input == nullptr) {
    throw refusal{"usage: warpsafe-sim-compile COMPILER ARGUMENT... -o OBJECT -c SOURCE"};
  }

  const std::string_view level = last_option(common, "-O");
  const std::string_view lines = last_option(common, "-g");
  const bool has_lines = !lines.empty() && lines != "-g0";
  const bool is_for_a_debugger = level == "-O0" || level == "-Og" || (level.empty() && has_lines);
  // GPU compilers let the casts between vector types that kernels are full of pass.
  common.push_back("-fno-strict-aliasing");
  if (!has_lines) {
    common.push_back("-g1");  // For the callers in a report.
  }

  const std::string path = std::string(object) + ".ii";
  // Without __OPTIMIZE__, since the level is chosen from what this gives.
  if (!succeeds(common + preprocessing + dialect_flags(input) +
                command{"-O0", "-U_FORTIFY_SOURCE", "-DWARPSAFE_SIM_TRANSLATED", "-E", input, "-o",
                        path.c_str()})) {
    throw refusal{std::string(input) +
                  ": note: warpsafe: the simulator has only the GPU headers that docs/simulator.md "
                  "lists. Build code that needs others with ROCm, and run it under warpsafe-run"};
  }
  source code(read_file(path));
  check_headers(code, last_option(common, "-w") != "-w");
  translate_loops(code);
  translate_shared_memory(code);
  translate_launches(code);
  const instrumentation hooks = choose_instrumentation(code, is_for_a_debugger);
  write_file(path, code.edited() + hooks.epilogue);
  // Warnings would be about the translation, and about macros as if they had been written out.
  if (!succeeds(common + hooks.flags +
                command{"-w", "-x", "c++-cpp-output", "-c", path.c_str(), "-o", object})) {
    return false;
  }
  std::remove(path.c_str());
  return true;
}

}  // namespace
}  // namespace warp::sim::rewrite

int main(int argc, char** argv) {
  try {
    return warp::sim::rewrite::compile({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const warp::sim::rewrite::refusal& refused) {
    std::fprintf(stderr, "%s\n", refused.message.c_str());
    return 1;
  }
}
