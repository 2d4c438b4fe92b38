// How the library inside the program talks to the warpsafe-run command that started it. The command
// prints every report, so a report is seen once, and whatever the program did with its stderr.
#pragma once

#include <sys/un.h>

#include <optional>
#include <string>
#include <string_view>

#include "run/machine/launch.h"

namespace warp::detail::run {

// The command's settings reach the library, in the program and all its children, in these
// variables.
constexpr const char* targets_variable = "WARPSAFE_RUN_TARGETS";
constexpr const char* channel_variable = "WARPSAFE_RUN_CHANNEL";
constexpr const char* jobs_variable = "WARPSAFE_RUN_JOBS";
constexpr const char* statistics_variable = "WARPSAFE_RUN_STATISTICS";
constexpr const char* trace_variable = "WARPSAFE_RUN_TRACE";
/// Patterns for the kernels to check, one on each line.
constexpr const char* kernels_variable = "WARPSAFE_RUN_KERNELS";

struct message {
  enum class topic : u8 {
    started,  ///< The program has started the HIP runtime.
    fault,
    stop,    ///< The runner cannot go on. `text` is the whole report.
    hint,    ///< A fault that is worth showing only if the program then fails.
    launch,  ///< `about.kernel` ran on `about.target`.
    progress,
    caution,  ///< `text` says what was not checked.
    offered,  ///< HIP asked what chip a device is, which is `text`.
    taken,    ///< HIP went on to use that device.
  };

  topic subject = topic::started;
  finding about{};
  std::string text{};
  work_counts counts{};
  u64 scratch_bytes = 0;
};

std::string encode(const message& note);
std::optional<message> decode(std::string_view bytes);

/// The socket's name is in Linux's abstract namespace, so there is no file to clean up.
sockaddr_un channel_address(std::string_view name);

}  // namespace warp::detail::run
