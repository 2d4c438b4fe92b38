#include "report/suppressions.h"

#include <fnmatch.h>

#include <algorithm>
#include <fstream>

namespace warp::detail::report {
namespace {

constexpr std::size_t max_bytes = 1 << 20;
constexpr const char* blanks = " \t\r";

[[noreturn]] void refuse(const std::filesystem::path& file, int line, const std::string& found) {
  throw refusal({.kind = "usage",
                 .summary = "bad suppression file",
                 .file = file,
                 .line = line,
                 .expected = "at most 1 MiB of UTF-8 text, with a kind and a pattern on each line",
                 .found = found,
                 .remedy = "write lines such as: race scan.hip:120"});
}

bool matches(const std::string& pattern, const std::string& text) {
  return !text.empty() && (pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0);
}

}  // namespace

void suppressions::read(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  std::string text(max_bytes + 1, '\0');
  text.resize(stream.read(text.data(), static_cast<std::streamsize>(text.size())).gcount());
  if (!stream.is_open() || stream.bad()) {
    refuse(file, 0, "a file that cannot be read");
  }
  if (text.size() > max_bytes || text.find('\0') != std::string::npos) {
    refuse(file, 0, text.size() > max_bytes ? "a larger file" : "zero bytes, as in UTF-16");
  }
  text.erase(0, text.starts_with("\xef\xbb\xbf") ? 3 : 0);
  if (text.find('\n') == std::string::npos) {
    std::ranges::replace(text, '\r', '\n');
  }

  std::istringstream lines(text);
  int number = 0;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    // A name such as {lambda()#1} has no blank before its sign.
    line.insert(0, " ");
    line.erase(std::min({line.find(" #"), line.find("\t#"), line.size()}));
    line.erase(line.find_last_not_of(blanks) + 1);
    rule read_rule;
    if (std::istringstream words(line); words >> read_rule.kind) {
      if (!std::getline(words >> std::ws, read_rule.pattern)) {
        refuse(file, number, "only '" + read_rule.kind + "'");
      }
      std::ranges::transform(read_rule.kind, read_rule.kind.begin(),
                             [](unsigned char letter) { return std::tolower(letter); });
      rules_.push_back(read_rule);
    }
  }
}

bool suppressions::cover(const finding& fault) const {
  return std::ranges::any_of(rules_, [&](const rule& entry) {
    const auto is_place = [&](const std::string& text) {
      return matches(entry.pattern, text) || matches("*/" + entry.pattern, text);
    };
    return matches(entry.kind, fault.kind) &&
           (is_place(fault.file) || is_place(concat(fault.file, ':', fault.line)) ||
            matches(entry.pattern, fault.kernel) ||
            matches(entry.pattern, std::string(without_parameters(fault.kernel))));
  });
}

}  // namespace warp::detail::report
