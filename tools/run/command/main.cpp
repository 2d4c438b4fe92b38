#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>
#include <set>

#include "run/command/cards.h"
#include "run/command/child.h"
#include "run/command/options.h"
#include "run/command/statistics.h"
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

environment environment_for(const options& chosen) {
  std::string targets;
  for (const target& device : chosen.devices) {
    targets += (targets.empty() ? "" : ",") + device.id();
  }
  return {{"LD_PRELOAD", joined_with("LD_PRELOAD", "", library_path())},
          // AddressSanitizer otherwise refuses to start after a preloaded library.
          {"ASAN_OPTIONS", joined_with("ASAN_OPTIONS", "verify_asan_link_order=0", "")},
          {targets_variable, targets},
          {jobs_variable, chosen.jobs ? std::to_string(*chosen.jobs) : ""},
          {statistics_variable, chosen.shows_statistics ? "1" : ""}};
}

/// What the program's processes have said.
struct outcome {
  bool has_started = false;
  bool has_stopped = false;
  std::set<std::string> places;
  std::vector<finding> hints;
  statistics work;

  void hear(const message& note) {
    const finding& about = note.about;
    switch (note.subject) {
      case message::topic::started:
        has_started = true;
        break;
      case message::topic::fault:
        if (places
                .insert(
                    concat(about.file, ':', about.line, about.target, about.summary, about.kernel))
                .second) {
          std::cerr << to_text(about);
        }
        break;
      case message::topic::stop:
        has_stopped = true;
        std::cerr << note.text;
        break;
      case message::topic::hint:
        hints.push_back(about);
        break;
      case message::topic::launch:
        work.add(note);
        break;
    }
  }
};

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
  outcome heard;
  const int status = run_child(chosen.command, environment_for(chosen),
                               [&](const message& note) { heard.hear(note); });
  if (chosen.shows_statistics) {
    std::cerr << heard.work.table();
  }
  if (heard.has_stopped) {
    return cannot_go_on;
  }
  if (status != 0 && !heard.hints.empty()) {
    std::cerr << to_text(heard.hints.back());
  }
  if (const std::size_t count = heard.places.size(); count != 0) {
    std::cerr << "warpsafe-run: " << count << (count == 1 ? " report\n" : " reports\n");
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
  return exit_code == 0 && !heard.places.empty() ? 1 : exit_code;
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
