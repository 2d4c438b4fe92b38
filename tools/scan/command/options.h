#pragma once

#include <optional>
#include <set>

#include "report/suppressions.h"

namespace warp::detail::scan {

struct options {
  std::filesystem::path database;
  std::vector<std::filesystem::path> files;  ///< Files or folders. None mean all.
  std::vector<std::string> objects;          ///< Only the commands that write these.
  std::vector<std::string> more_chips;
  std::set<std::string> kinds;
  report::suppressions suppressed;
  std::filesystem::path baseline;
  std::filesystem::path new_baseline;
  std::filesystem::path json_file;
  std::filesystem::path sarif_file;
  unsigned jobs = 0;
  bool is_quiet = false;
};

/// Gives nothing after --help or --version. Throws refusal.
std::optional<options> parse_options(int count, char** words);

}  // namespace warp::detail::scan
