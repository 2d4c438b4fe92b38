// The findings that a project has accepted for now. Each is known by its kind, its file and the
// code on its line, so edits elsewhere do not disturb it.
#pragma once

#include <filesystem>
#include <map>
#include <tuple>

#include "report/finding.h"

namespace warp::detail::scan {

class baseline {
 public:
  /// Paths in a baseline are relative to its own folder.
  explicit baseline(const std::filesystem::path& file);

  /// Throws refusal.
  void read();

  /// Each entry covers one finding, so a copy of a known fault is new.
  bool take(const report::finding& fault);

  [[nodiscard]] std::string text_for(const std::vector<report::finding>& findings) const;

 private:
  /// The kind, file and code.
  using entry = std::tuple<std::string, std::string, std::string>;

  [[nodiscard]] entry entry_of(const report::finding& fault) const;

  std::filesystem::path file_;
  std::map<entry, int> counts_;
};

}  // namespace warp::detail::scan
