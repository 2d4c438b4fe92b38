// From compile_commands.json to the front-end commands that the real compiler would run.
#pragma once

#include <filesystem>

#include "report/finding.h"

namespace warp::detail::scan {

struct source_file {
  std::string path;
  std::string folder;
  std::vector<std::string> command;
  std::string output;
  bool is_hip = false;
};

struct pass {
  std::string target;  ///< Empty for the host.
  std::vector<std::string> command;
};

/// Thrown for a file that cannot be checked. The scan goes on with the others.
struct unreadable : std::exception {
  explicit unreadable(report::finding why) : reason(std::move(why)) {}

  report::finding reason;
};

/// Throws refusal.
std::vector<source_file> read_database(const std::filesystem::path& file);

/// Throws refusal unless Clang knows the chip. Gives its name without features.
std::string chip_named(const std::string& target);

/// The host pass, then one for each chip of the build and of `more_chips`. Throws unreadable.
std::vector<pass> passes_of(const source_file& source, const std::vector<std::string>& more_chips);

std::string clang_version();

}  // namespace warp::detail::scan
