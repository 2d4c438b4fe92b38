#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <deque>
#include <memory>
#include <mutex>

#include "run/channel.h"
#include "run/machine/cores.h"
#include "run/machine/program.h"

namespace warp::detail::run {

/// One emulated card.
class device {
 public:
  device(target chosen, int position) : spec(std::move(chosen)), index(position) {}

  /// Made on first use, since many programs only ask what devices there are.
  decoder& decoding();

  const target spec;
  const int index;

 private:
  std::once_flag made_;
  std::unique_ptr<decoder> decoder_;
};

/// What the command asked for, inside one process of the program.
class session final : public listener {
 public:
  session();

  void report(const finding& fault) override;
  void caution(const std::string& text) override;
  void interrupt() override;
  void progress(const launch& work, u64 blocks_started) override;
  bool has_been_idle(std::chrono::seconds time) override;
  void new_writer(u32 id, number_type type, const finding& description) override;

  [[nodiscard]] bool checks(const std::string& kernel_name) const;

  cores& host_cores();

  std::deque<device> devices;
  bool counts_work = false;
  std::string trace_path;
  std::atomic<int> running_launches = 0;
  std::atomic<u64> finished_launches = 0;

 private:
  std::vector<std::string> checked_kernels_;
  const u64 start_time_;
  std::atomic<u64> next_progress_;
  std::once_flag started_;
  std::unique_ptr<cores> cores_;
};

inline session& this_session() { return immortal<session>(); }

/// Returns when the command has dealt with it, so that a report comes before later output.
void tell(const message& note);

/// Ends the process, and makes the command exit with `cannot_go_on`.
[[noreturn]] void stop(const std::string& report_text);
[[noreturn]] inline void stop(const finding& reason) { stop(to_text(reason)); }

/// For a call, or a part of one, that the runner has no meaning for.
[[noreturn]] void stop_unmodelled(const std::string& what);

/// Whether the HIP runtime's library holds this code.
bool is_in_hip(const void* address);

/// Runs `body`, and stops the run if it throws. No exception may reach HIP.
template <class Body>
auto or_stop(Body body) {
  try {
    return body();
  } catch (const report::refusal& reason) {
    stop(reason.what());
  } catch (const std::exception& error) {
    stop(finding{.kind = "internal",
                 .summary = "the runner failed",
                 .found = error.what(),
                 .remedy = "if the host has memory to spare, report this as a fault in warpsafe"});
  }
}

// Agent 1 is the host, and the devices follow.
constexpr hsa_agent_t host_agent{1};
inline hsa_agent_t agent_of(const device& card) { return {host_agent.handle + 1 + card.index}; }
/// Null for the host.
device* device_of(hsa_agent_t agent);

/// Answers a query.
template <class T>
hsa_status_t give(void* to, const T& value) {
  write_unaligned(to, value);
  return HSA_STATUS_SUCCESS;
}

}  // namespace warp::detail::run
