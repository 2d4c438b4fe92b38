// The simulator's environment variables.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

namespace warpsafe_sim {

/// One device for each architecture of the build, unless WARPSAFE_SIM_DEVICES lists others.
const std::vector<int>& device_widths();

struct launch_settings {
  std::uint64_t seed = 1;
  std::set<std::string> ignored;
};

/// Read for each launch, so that one test can try several. Prints why if it fails.
bool read_launch_settings(launch_settings& settings);

}  // namespace warpsafe_sim
