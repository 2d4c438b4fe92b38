#include "reports.h"

#include <sim/reports.h>

#include <atomic>
#include <cinttypes>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

#include "block.h"
#include "sanitizer.h"
#include "shared_memory.h"

namespace warp::sim::detail {
namespace {

struct report_log {
  std::mutex mutex;
  std::set<std::string> headlines;
  std::string text;
  std::atomic<bool> fails_next_wait{false};
};

report_log& reports() {
  static auto* const log = new report_log;  // Outlives the program's static destructors.
  return *log;
}

/// A program that checks no status must still fail its test.
[[gnu::destructor]] void fail_the_process() {
  if (const std::size_t count = reports().headlines.size(); count != 0) {
    std::fflush(nullptr);
    std::fprintf(stderr, "warpsafe: the simulator reported %zu fault%s; exiting with status 1\n",
                 count, count == 1 ? "" : "s");
    std::_Exit(1);
  }
}

std::string describe_thread(const block_runner& block, int thread) {
  std::string text = format("  kernel:   %s\n  where:    block (%u, %u, %u)", block.kernel_name(),
                            blockIdx.x, blockIdx.y, blockIdx.z);
  if (thread >= 0) {
    const uint3 index = block.thread(thread).index;
    text += format(", thread (%u, %u, %u), lane %d of wave %d", index.x, index.y, index.z,
                   thread % warpSize, thread / warpSize);
  }
  return text + format(", seed %" PRIu64 "\n", block.settings().seed);
}

std::string describe_callers(const frame* where) {
  std::string text;
  std::uint32_t line = 0;
  bool in_caller = false;
  for (; where != nullptr; where = where->outer) {
    line = line == 0 ? where->line() : line;
    if (where->file != nullptr) {
      if (in_caller && line != 0) {
        text += format("  from:     %s:%u\n", where->file, line);
      }
      in_caller = true;
      line = 0;
    }
  }
  return text;
}

void annotate_asan_report(const char* /*report*/) {
  const block_runner* const block = block_runner::current();
  if (block == nullptr || block->running_thread() < 0) {
    return;
  }
  char site[1024] = "";
  __sanitizer_symbolize_pc(__asan_get_report_pc(), "%s:%l", site, sizeof site);
  const std::string variable = describe_shared_address(__asan_get_report_address());
  std::fprintf(
      stderr, "%s: error: warpsafe sim%d: %s [memory]\n%s%s", site, warpSize,
      variable.empty() ? "an access outside device memory" : "an access outside shared memory",
      describe_thread(*block, block->running_thread()).c_str(),
      variable.empty() ? "" : ("  found:    " + variable + '\n').c_str());
}

}  // namespace

std::string format(const char* pattern, ...) {  // NOLINT(modernize-avoid-variadic-functions)
  std::va_list arguments;
  va_start(arguments, pattern);
  std::string text(std::vsnprintf(nullptr, 0, pattern, arguments), '\0');
  va_end(arguments);
  va_start(arguments, pattern);
  std::vsnprintf(text.data(), text.size() + 1, pattern, arguments);
  va_end(arguments);
  return text;
}

void report(const finding& fault, const frame* where) {
  const block_runner& block = *block_runner::current();
  if (block.settings().ignores(fault.kind)) {
    return;
  }
  const fault_kind& kind = fault_kinds[static_cast<int>(fault.kind)];
  const std::string headline = format("%s:%d: error: warpsafe sim%d: %s [%s]\n", fault.site.file,
                                      fault.site.line, warpSize, kind.summary, kind.name);
  const std::string callers = describe_callers(where);

  report_log& log = reports();
  const std::scoped_lock lock(log.mutex);
  log.fails_next_wait = true;
  if (log.headlines.insert(headline + block.kernel_name() + callers).second) {
    const std::string text = headline + callers + describe_thread(block, fault.thread) +
                             format("  expected: %s\n  found:    %s\n  remedy:   %s\n",
                                    fault.expected.c_str(), fault.found.c_str(), kind.remedy);
    std::fputs(text.c_str(), stderr);
    log.text += text;
  }
}

bool take_launch_failure() { return reports().fails_next_wait.exchange(false); }

void annotate_asan_reports() {
  if (has_asan()) {
    __asan_set_error_report_callback(annotate_asan_report);
  }
}

}  // namespace warp::sim::detail

std::string warp::sim::take_reports() {
  auto& log = detail::reports();
  const std::scoped_lock lock(log.mutex);
  log.fails_next_wait = false;
  log.headlines.clear();
  return std::exchange(log.text, {});
}
