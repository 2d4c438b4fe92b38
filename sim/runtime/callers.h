#pragma once

#include <sim/execution.h>

#include <cstdint>
#include <string>
#include <vector>

namespace warpsafe_sim {

/// A `from:` line for each of the user's functions that lead to `site`, from their return
/// addresses.
std::string describe_callers(const std::vector<std::uintptr_t>& addresses, call_site site);

}  // namespace warpsafe_sim
