#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "run/channel.h"

namespace warp::detail::run {

using environment = std::map<std::string, std::string>;

/// Replaces this process with a program, with these variables added.
[[noreturn]] void become(const std::vector<std::string>& command, const environment& variables);

/// Runs a program with these variables added, hands each message from it or its children to `hear`,
/// and gives its status as waitpid does. Signals sent to this process are passed on.
int run_child(const std::vector<std::string>& command, environment variables,
              const std::function<void(const message&)>& hear);

/// Ends this process by the signal that ended the child, so that a shell sees the same.
[[noreturn]] void die_by(int signal_number);

}  // namespace warp::detail::run
