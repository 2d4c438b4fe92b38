#pragma once

#include <string>

namespace warp::sim {

/// For tests that provoke a fault on purpose: gives the reports made since the last call, which
/// then no longer fail the next synchronisation or the process.
std::string take_reports();

}  // namespace warp::sim
