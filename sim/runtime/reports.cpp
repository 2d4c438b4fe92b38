#include "reports.h"

#include <sim/reports.h>
#include <unistd.h>

#include <atomic>
#include <cinttypes>
#include <csignal>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <utility>

#include "block.h"
#include "callers.h"
#include "hooks.h"
#include "sanitizer.h"
#include "shared_memory.h"

namespace warpsafe_sim {
namespace {

struct report_log {
  std::mutex mutex;
  std::set<std::pair<std::string, std::vector<std::uintptr_t>>> calls;  ///< Slow to look up twice.
  std::set<std::string> headlines;
  std::string text;
  std::atomic<bool> fails_next_wait{false};
};

report_log& reports() { return lasting<report_log>(); }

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

struct sigaction earlier_segv_action;

void explain_segv(int signal, siginfo_t* cause, void* context) {
  const block_runner* const block = block_runner::current();
  if (block != nullptr && block->running_thread() >= 0 &&
      block->thread(block->running_thread()).stack.holds(cause->si_addr)) {
    // Inside a stack only its guard page can fault. The process is ending, so printing is worth a
    // try.
    traced_thread = nullptr;
    report({fault::stack_overflow, block->kernel_site(), block->running_thread(),
            format("at most %zu KiB of local variables and calls in a thread",
                   fiber::stack_bytes >> 10),
            "more"});
    fail_the_process();
  }
  if ((earlier_segv_action.sa_flags & SA_SIGINFO) != 0) {
    earlier_segv_action.sa_sigaction(signal, cause, context);
  } else {
    sigaction(SIGSEGV, &earlier_segv_action, nullptr);
    std::raise(signal);
  }
}

/// Where the handler runs, since the thread's own stack is full.
class signal_stack {
 public:
  signal_stack() {
    stack_t present{};
    sigaltstack(nullptr, &present);
    if ((present.ss_flags & SS_DISABLE) != 0) {
      memory_ = std::malloc(bytes);
      const stack_t own{memory_, 0, bytes};
      sigaltstack(&own, nullptr);
    }
  }
  signal_stack(const signal_stack&) = delete;
  signal_stack& operator=(const signal_stack&) = delete;

  ~signal_stack() {
    if (memory_ != nullptr) {
      const stack_t none{nullptr, SS_DISABLE, 0};
      sigaltstack(&none, nullptr);
      std::free(memory_);
    }
  }

 private:
  static constexpr std::size_t bytes = std::size_t{64} << 10;
  void* memory_ = nullptr;
};

void annotate_asan_report(const char* /*report*/) {
  const block_runner* const block = block_runner::current();
  if (block == nullptr || block->running_thread() < 0) {
    return;
  }
  const untraced own_work;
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

void abort_at(call_site site, const std::string& reason) {
  std::fprintf(stderr, "%s:%d: error: warpsafe: %s\n", site.file, site.line, reason.c_str());
  std::abort();
}

std::function<void()> prepare_report(const finding& what, const path* where) {
  const block_runner& block = *block_runner::current();
  const fault_kind& kind = what.kind;
  if (block.settings().ignored.count(kind.name) != 0) {
    return [] {};
  }
  return [headline = format("%s:%d: error: warpsafe sim%d: %s [%s]\n", what.site.file,
                            what.site.line, warpSize, kind.summary, kind.name),
          details = describe_thread(block, what.thread) +
                    format("  expected: %s\n  found:    %s\n  remedy:   %s\n",
                           what.expected.c_str(), what.found.c_str(), kind.remedy),
          callers = where != nullptr ? where->callers() : std::vector<std::uintptr_t>(),
          site = what.site, kernel = block.kernel_name()] {
    report_log& log = reports();
    const std::scoped_lock lock(log.mutex);
    log.fails_next_wait = true;
    if (!log.calls.emplace(headline, callers).second) {
      return;
    }
    const std::string place =
        callers.empty() ? headline : headline + describe_callers(callers, site);
    if (log.headlines.insert(place + kernel).second) {
      std::fputs((place + details).c_str(), stderr);
      log.text += place + details;
    }
  };
}

bool take_launch_failure() { return reports().fails_next_wait.exchange(false); }

void watch_for_stack_overflow() {
  [[maybe_unused]] static const int installed = [] {
    struct sigaction action{};
    action.sa_sigaction = explain_segv;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    return sigaction(SIGSEGV, &action, &earlier_segv_action);
  }();
  thread_local const signal_stack own;
}

void annotate_asan_reports() {
  if (has_asan()) {
    __asan_set_error_report_callback(annotate_asan_report);
  }
}

}  // namespace warpsafe_sim

std::string warp::sim::take_reports() {
  auto& log = warpsafe_sim::reports();
  const std::scoped_lock lock(log.mutex);
  log.fails_next_wait = false;
  log.calls.clear();
  log.headlines.clear();
  return std::exchange(log.text, {});
}
