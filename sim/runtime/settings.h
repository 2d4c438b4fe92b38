// The simulator's environment variables.
#pragma once

#include <cstdint>
#include <vector>

#include "reports.h"

namespace warpsafe_sim {

/// One device for each architecture of the build, unless WARPSAFE_SIM_DEVICES lists others.
const std::vector<int>& device_widths();

struct launch_settings {
  std::uint64_t seed = 1;
  unsigned ignored = 0;

  [[nodiscard]] bool ignores(fault kind) const {
    return (ignored >> static_cast<unsigned>(kind) & 1U) != 0;
  }
};

/// Read for each launch, so that one test can try several. Prints why if it fails.
bool read_launch_settings(launch_settings& settings);

}  // namespace warpsafe_sim
