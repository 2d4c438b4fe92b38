#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/suppressions.h"
#include "run/targets.h"

namespace warp::detail::run {

struct options {
  std::vector<target> devices;
  bool compares = false;  ///< Then each of the two devices gets a run of its own.
  std::optional<double> tolerance;
  std::vector<std::string> checked_kernels;  ///< Patterns.
  report::suppressions suppressed;
  std::string json_file;
  std::string sarif_file;
  std::optional<int> jobs;
  bool shows_statistics = false;
  bool prefers_card = false;
  bool is_quiet = false;
  std::vector<std::string> command;
};

/// Gives nothing if it has answered --help or --version. Throws report::refusal.
std::optional<options> parse_options(int count, char** words);

}  // namespace warp::detail::run
