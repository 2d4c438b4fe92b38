#pragma once

#include <filesystem>

#include "report/finding.h"

namespace warp::detail::report {

/// Findings to leave out. Each line of a file is a kind and a pattern, both with shell wildcards:
///
///   race   */legacy/scan.hip:120    # A comment.
///   *      third_party_kernel<*
///
/// The pattern must match the kernel's name, the file, or file:line, after any folders.
class suppressions {
 public:
  /// Throws refusal.
  void read(const std::filesystem::path& file);

  [[nodiscard]] bool cover(const finding& fault) const;

 private:
  struct rule {
    std::string kind;
    std::string pattern;
  };

  std::vector<rule> rules_;
};

}  // namespace warp::detail::report
