#pragma once

#include "report/finding.h"

namespace warp::detail::report {

struct tool {
  std::string name;
  std::string version;
};

/// `is_complete` is false if the tool could not go on, so that no findings do not mean a clean run.
std::string to_json(const tool& by, const std::vector<finding>& findings, bool is_complete);

/// SARIF 2.1.0. Files under the current folder are given relative to it, as code hosts expect.
std::string to_sarif(const tool& by, const std::vector<finding>& findings, bool is_complete);

}  // namespace warp::detail::report
