#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <iostream>

#include "run/command/cards.h"
#include "run/command/child.h"
#include "run/command/compare.h"
#include "run/command/reporter.h"
#include "run/machine/comgr.h"

namespace warp::detail::run {
namespace {

void require_processor() {
  if (std::string_view(WARPSAFE_RUN_CPU) == "x86-64-v3" &&
      !(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
        __builtin_cpu_supports("bmi2"))) {
    throw report::refusal({.kind = "processor",
                           .summary = "this build of the runner needs a newer processor",
                           .expected = "AVX2, FMA and BMI2",
                           .found = "a processor that lacks one of them",
                           .remedy = "build it with -DWARPSAFE_RUN_CPU=x86-64"});
  }
}

/// A path to the library that LD_PRELOAD can hold.
std::string library_path() {
  const std::string path =
      (std::filesystem::read_symlink("/proc/self/exe").parent_path() / WARPSAFE_RUN_LIBRARY)
          .lexically_normal();
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) {
    throw report::refusal(
        {.kind = "installation",
         .summary = "the runner's library is missing",
         .expected = path,
         .found = std::generic_category().message(errno),
         .remedy = "install warpsafe again, and keep its bin and lib folders together"});
  }
  // The loader splits the variable at spaces and colons, and expands dollars, with no way to quote.
  return path.find_first_of(" :$") == std::string::npos ? path
                                                        : concat("/proc/", getpid(), "/fd/", file);
}

std::string joined_with(const char* variable, const std::string& before, const std::string& after) {
  const char* const old = std::getenv(variable);
  return old == nullptr || *old == '\0'
             ? before + after
             : concat(before, before.empty() ? "" : ":", old, after.empty() ? "" : ":", after);
}

environment environment_for(const options& chosen, std::span<const target> devices,
                            const std::string& trace) {
  std::string targets;
  for (const target& device : devices) {
    targets += (targets.empty() ? "" : ",") + device.id();
  }
  std::string kernels;
  for (const std::string& pattern : chosen.checked_kernels) {
    kernels += pattern + '\n';
  }
  environment variables{
      {"LD_PRELOAD", joined_with("LD_PRELOAD", "", library_path())},
      // AddressSanitizer otherwise refuses to start after a preloaded library.
      {"ASAN_OPTIONS", joined_with("ASAN_OPTIONS", "verify_asan_link_order=0", "")},
      {targets_variable, targets},
      {kernels_variable, kernels},
      {trace_variable, trace},
      {jobs_variable, chosen.jobs ? std::to_string(*chosen.jobs) : ""},
      {statistics_variable, chosen.shows_statistics ? "1" : ""}};
  if (!trace.empty()) {
    variables["GPU_FORCE_BLIT_COPY_SIZE"] = "0";  // HIP then copies to the host without a kernel.
  }
  return variables;
}

/// Gives the status as waitpid does.
int run_once(const options& chosen, std::span<const target> devices, const std::string& trace,
             reporter& heard) {
  return run_child(chosen.command, environment_for(chosen, devices, trace),
                   [&](const message& note) { heard.hear(note); });
}

/// A file with no name, which the program reaches through this process and which goes with it.
std::string temporary_file() {
  const std::filesystem::path folder = std::filesystem::temp_directory_path();
  std::string name = folder / "warpsafe-run-XXXXXX";
  const int file = mkostemp(name.data(), O_CLOEXEC);
  if (file < 0 || unlink(name.c_str()) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot make a file in " + folder.string());
  }
  return concat("/proc/", getpid(), "/fd/", file);
}

int run_and_compare(const options& chosen, reporter& heard) {
  const auto say = [&](const auto&... words) {
    std::cerr << (chosen.is_quiet ? "" : concat("warpsafe-run: ", words..., '\n'));
  };
  const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);
  std::vector<traced_run> runs;
  int worst = 0;
  for (const target& device : chosen.devices) {
    say("running on ", device.chip);
    lseek(STDIN_FILENO, input_start, SEEK_SET);
    runs.push_back({.target = device.chip, .trace = temporary_file()});
    const int status = run_once(chosen, {&device, 1}, runs.back().trace, heard);
    const bool was_interrupted =
        WIFSIGNALED(status) &&
        (WTERMSIG(status) == SIGINT || WTERMSIG(status) == SIGTERM || WTERMSIG(status) == SIGHUP);
    if (heard.has_stopped || was_interrupted) {
      return status;
    }
    worst = worst != 0 ? worst : status;
  }
  const comparison result = compare(runs[0], runs[1], chosen.tolerance);
  if (result.difference) {
    heard.add(*result.difference);
  } else if (result.compared == 0 && worst == 0) {
    heard.add({.kind = "unpaired",
               .summary = "no result could be compared",
               .expected = "the program to read back results of the same size on both targets",
               .found = concat(result.unpaired, " results, and no two of one size"),
               .remedy = "make the test copy a result to the host whose size does not depend on "
                         "the wave size"});
  } else {
    say("results alike: ", result.compared,
        "; without a counterpart of the same size: ", result.unpaired);
  }
  return worst;
}

/// A program may bring its own ROCm, so this is asked only after one has failed to start it.
void require_rocm(int exit_code) {
  if (dlopen(comgr_library_name().c_str(), RTLD_LAZY) == nullptr) {
    throw report::refusal(
        {.kind = "rocm",
         .summary = "ROCm is not installed",
         .expected = "the HIP runtime and " + comgr_library_name() + ", from ROCm 6.4 or later",
         .found = concat("no such library, and the program ended with status ", exit_code),
         .remedy = "install ROCm's HIP runtime, which needs no card or driver, or put its folder "
                   "in LD_LIBRARY_PATH"});
  }
}

int run(const options& chosen) {
  if (const std::optional<std::string> card =
          chosen.prefers_card ? find_card(chosen.devices) : std::nullopt) {
    std::cerr << "warpsafe-run: note: not emulated, since this machine has a " << *card << '\n';
    become(chosen.command, {});
  }
  require_processor();
  reporter heard(chosen);
  const int status = chosen.compares ? run_and_compare(chosen, heard)
                                     : run_once(chosen, chosen.devices, "", heard);
  heard.finish(status != 0);
  if (heard.has_stopped) {
    return cannot_go_on;
  }
  if (WIFSIGNALED(status)) {
    die_by(WTERMSIG(status));
  }
  const int exit_code = WEXITSTATUS(status);
  if (!heard.has_started && exit_code != 0) {
    require_rocm(exit_code);
  } else if (!heard.has_started && !chosen.is_quiet) {
    std::cerr
        << "warpsafe-run: note: the program never started the HIP runtime, so no kernel ran\n";
  }
  return exit_code == 0 && heard.has_findings() ? 1 : exit_code;
}

}  // namespace
}  // namespace warp::detail::run

int main(int count, char** words) {
  using namespace warp::detail;
  try {
    const std::optional<run::options> chosen = run::parse_options(count, words);
    return chosen ? run::run(*chosen) : 0;
  } catch (const report::refusal& reason) {
    std::cerr << reason.what();
  } catch (const std::exception& error) {
    std::cerr << "error: warpsafe: " << error.what() << '\n';
  }
  return run::cannot_go_on;
}
