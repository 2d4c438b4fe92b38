#pragma once

#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace warp::detail::report {

/// A second line that belongs to a finding.
struct place {
  std::string label;
  std::string file;
  int line = 0;
};

/// One fault, or one reason why a tool cannot go on. Empty fields are left out when it is shown.
struct finding {
  std::string kind{};     ///< A stable name, such as "memory".
  std::string summary{};  ///< What is wrong, in a few words.
  std::string target{};
  std::string file{};  ///< The user's own file, or a function and offset without line tables.
  int line = 0;
  std::vector<std::string> inside{};   ///< Frames in other people's headers, outermost first.
  std::vector<std::string> callers{};  ///< Frames that led to `file`, innermost first.
  std::vector<place> related{};
  std::string kernel{};
  std::string where{};
  std::string expected{};
  std::string found{};
  std::string remedy{};
  std::string note{};
};

/// `file:line: error: what [kind]`, then one labelled line for each other field.
std::string to_text(const finding& fault);

/// "f<int>" from "f<int>(int*)".
std::string_view without_parameters(std::string_view function);

/// Thrown when a tool cannot go on.
class refusal : public std::runtime_error {
 public:
  explicit refusal(const finding& reason) : std::runtime_error(to_text(reason)) {}
};

struct hex {
  unsigned long long value;
};

inline std::ostream& operator<<(std::ostream& out, hex number) {
  return out << "0x" << std::hex << number.value << std::dec;
}

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());  // The checked program may have chosen another.
  (text << ... << parts);
  return text.str();
}

}  // namespace warp::detail::report
