#include "scan/command/scan.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CrashRecoveryContext.h>
#include <llvm/Support/Threading.h>
#include <llvm/Support/thread.h>

#include <atomic>
#include <iostream>
#include <mutex>

#include "scan/checks/check.h"
#include "scan/command/examine.h"
#include "scan/frontend/parse.h"

namespace warp::detail::scan {
namespace {

/// Clang and the walk both recurse as deep as the code nests.
constexpr unsigned stack_bytes = 256 << 20;

struct file_result {
  std::vector<report::finding> findings{};
  std::vector<silencer> silencers{};
  std::set<int> widths{};
  std::optional<report::finding> failure{};
};

bool is_within(const std::filesystem::path& file, const std::filesystem::path& place) {
  const std::filesystem::path relative = file.lexically_relative(place);
  return !relative.empty() && *relative.begin() != "..";
}

std::vector<source_file> choose_files(const options& chosen, outcome& all) {
  std::vector<source_file> sources = read_database(chosen.database);
  const auto require = [&](bool holds, const std::string& found) {
    if (!holds) {
      throw report::refusal({.kind = "usage",
                             .summary = "nothing to scan",
                             .file = chosen.database,
                             .expected = "a command that compiles HIP",
                             .found = found,
                             .remedy =
                                 "configure the project for HIP, and name source files or "
                                 "folders; a header is checked through the files that include it"});
    }
  };
  if (!chosen.objects.empty()) {
    std::erase_if(sources, [&](const source_file& source) {
      return std::ranges::count(chosen.objects, source.output) == 0;
    });
  }
  std::vector<std::filesystem::path> places;
  for (const std::filesystem::path& given : chosen.files) {
    places.push_back(std::filesystem::weakly_canonical(std::filesystem::current_path() / given));
    require(std::ranges::any_of(sources,
                                [&](const source_file& source) {
                                  return source.is_hip && is_within(source.path, places.back());
                                }),
            "none for " + places.back().string());
  }
  std::erase_if(sources, [&](const source_file& source) {
    return !places.empty() && std::ranges::none_of(places, [&](const std::filesystem::path& place) {
      return is_within(source.path, place);
    });
  });
  all.other_files =
      std::erase_if(sources, [](const source_file& source) { return !source.is_hip; });
  require(!sources.empty(), concat("none among ", all.other_files, " commands"));
  return sources;
}

file_result scan_file(const source_file& source, const options& chosen) {
  file_result result;
  try {
    std::vector<std::unique_ptr<program>> passes;
    for (const pass& each : passes_of(source, chosen.more_chips)) {
      const program& parsed = *passes.emplace_back(parse(source, each));
      llvm::append_range(result.silencers, parsed.silencers);
      if (parsed.lanes != 0) {
        result.widths.insert(parsed.lanes);
      }
    }
    result.findings = examine(passes);
  } catch (const unreadable& error) {
    result.failure = error.reason;
  } catch (const too_large&) {
    result.failure = {
        .summary = "a kernel in this file is too large to follow, so it was not checked",
        .expected = concat("at most ", walker::max_kernel_steps, " steps and ",
                           walker::max_call_depth, " nested calls"),
        .found = "more",
        .remedy = "name the other files, to scan those"};
  } catch (const std::exception& error) {
    result.failure = {.summary = "this file could not be checked", .found = error.what()};
  }
  return result;
}

file_result scan_and_survive(const source_file& source, const options& chosen) {
  file_result result;
  if (!llvm::CrashRecoveryContext().RunSafely([&] { result = scan_file(source, chosen); })) {
    result.failure = {.summary = "the scan crashed on this file, so it was not checked",
                      .remedy = "report it to warpsafe, with the file and its command"};
  }
  if (result.failure) {
    result.failure->kind = "unreadable";
    result.failure->file = source.path;
  }
  return result;
}

/// Files, targets and template instances that share a line give one finding.
void gather(const std::vector<file_result>& results, outcome& all) {
  std::map<std::tuple<std::string, int, std::string>, report::finding> by_line;
  std::vector<silencer> silencers;
  for (const file_result& result : results) {
    if (result.failure) {
      all.failures.push_back(*result.failure);
      continue;
    }
    ++all.checked_files;
    all.widths.insert(result.widths.begin(), result.widths.end());
    llvm::append_range(silencers, result.silencers);
    for (const report::finding& fault : result.findings) {
      report::finding& first =
          by_line.try_emplace({fault.file, fault.line, fault.kind}, fault).first->second;
      if (first.expected == fault.expected &&
          !llvm::is_contained(llvm::split(first.target, ','), fault.target)) {
        first.target += ',' + fault.target;
      }
    }
  }
  for (const auto& entry : by_line) {
    const report::finding& fault = entry.second;
    if (std::ranges::any_of(silencers, [&](const silencer& comment) {
          return comment.line == fault.line && comment.file == fault.file &&
                 (comment.kinds.empty() || llvm::is_contained(comment.kinds, fault.kind));
        })) {
      ++all.silenced;
    } else {
      all.findings.push_back(fault);
    }
  }
}

}  // namespace

outcome scan_files(const options& chosen) {
  outcome all;
  const std::vector<source_file> sources = choose_files(chosen, all);
  std::vector<file_result> results(sources.size());
  std::atomic<std::size_t> next = 0;
  std::mutex printing;
  std::size_t done = 0;
  const auto work = [&] {
    for (std::size_t index = next++; index < sources.size(); index = next++) {
      results[index] = scan_and_survive(sources[index], chosen);
      const std::scoped_lock lock(printing);
      if (!chosen.is_quiet) {
        std::cerr << concat('[', ++done, '/', sources.size(), "] ", sources[index].path, '\n');
      }
    }
  };
  llvm::CrashRecoveryContext::Enable();
  std::vector<llvm::thread> threads;
  while (threads.size() <
         std::min<std::size_t>(sources.size(),
                               llvm::hardware_concurrency(chosen.jobs).compute_thread_count())) {
    threads.emplace_back(std::optional(stack_bytes), work);
  }
  for (llvm::thread& thread : threads) {
    thread.join();
  }
  llvm::CrashRecoveryContext::Disable();
  gather(results, all);
  return all;
}

}  // namespace warp::detail::scan
