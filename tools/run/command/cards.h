#pragma once

#include <optional>
#include <string>
#include <vector>

#include "run/targets.h"

namespace warp::detail::run {

/// The name of a real card here that is one of these targets. It opens no device.
std::optional<std::string> find_card(const std::vector<target>& wanted);

}  // namespace warp::detail::run
