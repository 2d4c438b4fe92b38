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

/// Empty if the file cannot be read.
std::string read_file(const std::string& path) {
  std::string text;
  if (std::FILE* const file = std::fopen(path.c_str(), "rb")) {
    char piece[1 << 16];
    while (std::feof(file) == 0 && std::ferror(file) == 0) {
      text.append(piece, std::fread(piece, 1, sizeof piece, file));
    }
    std::fclose(file);
  }
  return text;
}

void write_file(const std::string& path, const std::string& text) {
  std::FILE* const file = std::fopen(path.c_str(), "wb");
  const bool written = file != nullptr && std::fputs(text.c_str(), file) >= 0;
  if (file == nullptr || std::fclose(file) != 0 || !written) {
    throw refusal{"warpsafe: cannot write " + path};
  }
}

/// One compilation serves the host and both widths, so it has none of a device pass's macros.
void warn_of_device_pass_macros(const std::string& path) {
  const std::string text = read_file(path);
  if (text.find("WARPSAFE_") != std::string::npos) {
    return;  // Written with the simulator in mind.
  }
  int number = 1;
  for (const char* at = text.c_str(); *at != '\0'; ++number) {
    const std::string_view line(at, std::strcspn(at, "\n"));
    const bool is_directive = at[std::strspn(at, " \t")] == '#';
    for (const char* macro :
         {"__CUDA_ARCH__", "__HIP_DEVICE_COMPILE__", "__AMDGCN_WAVEFRONT_SIZE", "__GFX", "__gfx"}) {
      if (const std::size_t found = line.find(macro); is_directive && found < line.size()) {
        std::fprintf(stderr,
                     "%s:%d: warning: warpsafe: the simulator does not define %.*s, so its kernels "
                     "take the host's branch here and wherever else this file tests it\n",
                     path.c_str(), number,
                     static_cast<int>(std::strcspn(at + found, " \t\r\n)<>=")), at + found);
        return;
      }
    }
    at += line.size() + (at[line.size()] == '\n' ? 1 : 0);
  }
}

void translate_file(const std::string& path, bool warns) {
  source code(read_file(path));
  std::set<std::string_view> seen;
  for (const source_file& file : code.files()) {
    if (warns && !file.is_system && seen.insert(file.name).second) {
      warn_of_device_pass_macros(file.name);
    }
  }
  const std::vector<function> functions = find_device_functions(code);
  track_positions(code, functions);
  translate_shared_memory(code);
  translate_launches(code, functions);
  write_file(path, code.edited());
}

/// The last of the words that start with `prefix`, or nothing.
std::string_view last_option(const command& words, std::string_view prefix) {
  std::string_view found;
  for (const std::string_view word : words) {
    found = word.substr(0, prefix.size()) == prefix ? word : found;
  }
  return found;
}

command simulator_flags(const command& given) {
  // GPU compilers let the casts between vector types that kernels are full of pass.
  command flags{"-fno-strict-aliasing"};
  const std::string_view level = last_option(given, "-O");
  const bool has_lines = !last_option(given, "-g").empty();
  // Unless it is for a debugger: a higher level doubles the build time and gains little.
  if (level != "-O0" && level != "-Og" && (!level.empty() || !has_lines)) {
    flags.push_back("-O1");
  }
  if (!has_lines && !last_option(given, "-fsanitize=").empty()) {
    flags.push_back("-g1");
  }
  return flags;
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

  common = common + simulator_flags(common);
  const std::string path = std::string(object) + ".ii";
  if (!succeeds(common + preprocessing + dialect_flags(input) +
                command{"-DWARPSAFE_SIM_TRANSLATED", "-E", input, "-o", path.c_str()})) {
    return false;
  }
  translate_file(path, last_option(common, "-w") != "-w");
  // Warnings would be about the translation, and about macros as if they had been written out.
  if (!succeeds(common + command{"-w", "-x", "c++-cpp-output", "-c", path.c_str(), "-o", object})) {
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
