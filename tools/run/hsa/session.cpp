#include "run/hsa/session.h"

#include <fnmatch.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>

#include "run/hsa/signals.h"
#include "run/hsa/tracing.h"
#include "run/machine/address_space.h"
#include "run/machine/clock.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

constexpr u64 progress_interval = 30 * shader_clock_hertz;

std::string_view setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

int usable_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

bool send_to_command(std::string_view bytes) {
  const sockaddr_un address = channel_address(setting(channel_variable));
  const int link = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  bool is_sent = TEMP_FAILURE_RETRY(connect(link, reinterpret_cast<const sockaddr*>(&address),
                                            sizeof address)) == 0;
  while (is_sent && !bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(send(link, bytes.data(), bytes.size(), MSG_NOSIGNAL));
    is_sent = count > 0;
    bytes.remove_prefix(is_sent ? count : 0);
  }
  char receipt = 0;
  is_sent =
      is_sent && shutdown(link, SHUT_WR) == 0 && TEMP_FAILURE_RETRY(read(link, &receipt, 1)) == 1;
  close(link);
  return is_sent;
}

}  // namespace

decoder& device::decoding() {
  std::call_once(made_, [&] { decoder_ = std::make_unique<decoder>(spec); });
  return *decoder_;
}

session::session()
    : counts_work(!setting(statistics_variable).empty()),
      trace_path(setting(trace_variable)),
      start_time_(shader_clock()),
      next_progress_(start_time_ + progress_interval) {
  for (const std::string_view pattern : split(setting(kernels_variable), "\n")) {
    checked_kernels_.push_back(concat('*', pattern, '*'));
  }
  device_memory().keeps_writers = !trace_path.empty();
  if (setting(targets_variable).empty()) {
    stop(finding{.kind = "usage",
                 .summary = "the runner's library is loaded without its settings",
                 .expected = concat(targets_variable, " in the environment"),
                 .found = "none",
                 .remedy = "start the program with warpsafe-run, and let its children keep every "
                           "WARPSAFE_RUN_ variable"});
  }
  for (target& chosen : or_stop([] { return parse_targets(setting(targets_variable)); })) {
    devices.emplace_back(std::move(chosen), static_cast<int>(devices.size()));
  }
  tell({.subject = message::topic::started});
}

void session::report(const finding& fault) {
  tell({.subject = message::topic::fault, .about = fault});
}

void session::caution(const std::string& text) {
  tell({.subject = message::topic::caution, .text = text});
}

void session::interrupt() { wake_waiters(); }

void session::progress(const launch& work, u64 blocks_started) {
  const u64 now = shader_clock();
  u64 due = next_progress_.load(std::memory_order_relaxed);
  if (now >= due && next_progress_.compare_exchange_strong(due, now + progress_interval)) {
    constexpr std::size_t longest_name = 100;
    tell({.subject = message::topic::progress,
          .text = concat("after ", (now - start_time_) / shader_clock_hertz, " s and ",
                         finished_launches.load(), " launches, at block ", blocks_started, " of ",
                         work.blocks(), " of ", work.code->name.substr(0, longest_name))});
  }
}

bool session::has_been_idle(std::chrono::seconds time) {
  return running_launches == 1 &&
         shader_clock() - last_signal_change() > time.count() * shader_clock_hertz;
}

void session::new_writer(u32 id, number_type type, const finding& description) {
  trace_writer(id, type, description);
}

bool session::checks(const std::string& kernel_name) const {
  return std::ranges::any_of(checked_kernels_, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), kernel_name.c_str(), 0) == 0;
  });
}

cores& session::host_cores() {
  std::call_once(started_, [&] {
    cores_ =
        std::make_unique<cores>(parse_number<int>(setting(jobs_variable)).value_or(usable_cores()));
  });
  return *cores_;
}

void tell(const message& note) {
  if (send_to_command(encode(note))) {
    return;
  }
  // This process has outlived the command, or cannot reach it.
  if (note.subject == message::topic::fault) {
    std::fputs(to_text(note.about).c_str(), stderr);
  } else if (note.subject == message::topic::stop) {
    std::fputs(note.text.c_str(), stderr);
  }
}

void stop(const std::string& report_text) {
  // Another thread may hold the lock while it waits for this one.
  if (ftrylockfile(stdout) == 0) {
    std::fflush(stdout);
    funlockfile(stdout);
  }
  tell({.subject = message::topic::stop, .text = report_text});
  std::_Exit(cannot_go_on);
}

void stop_unmodelled(const std::string& what) {
  stop(finding{.kind = "not-modelled",
               .summary = "the runner does not model " + what,
               .expected = "only the parts of ROCm that docs/runner.md lists as modelled",
               .found = what,
               .remedy = "run this part of the program on a card, or add it to tools/run/hsa"});
}

device* device_of(hsa_agent_t agent) {
  const u64 index = agent.handle - host_agent.handle - 1;
  return index < this_session().devices.size() ? &this_session().devices[index] : nullptr;
}

}  // namespace warp::detail::run
