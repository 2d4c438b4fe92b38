#pragma once

#include <set>

#include "run/command/options.h"
#include "run/command/statistics.h"

namespace warp::detail::run {

/// Shows what the program's processes say, and keeps it for the end.
class reporter {
 public:
  /// Throws report::refusal if a file that it is to write cannot be.
  explicit reporter(const options& chosen);

  void hear(const message& note);
  void add(const finding& fault);

  /// Prints the totals and writes the files.
  void finish(bool has_failed);

  [[nodiscard]] bool has_findings() const { return !findings_.empty(); }

  bool has_started = false;
  bool has_stopped = false;

 private:
  void write_files(bool is_complete) const;

  const options& chosen_;
  std::set<std::string> places_;
  std::set<std::string> cautions_;
  std::set<std::string> offered_;
  std::set<std::string> taken_;
  std::vector<finding> findings_;
  std::optional<finding> hint_;
  statistics work_;
};

}  // namespace warp::detail::run
