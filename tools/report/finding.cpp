#include "report/finding.h"

#include <string_view>

namespace warp::detail::report {

std::string_view without_parameters(std::string_view function) {
  int depth = 0;
  for (std::size_t at = function.size(); at != 0 && function.ends_with(')'); --at) {
    depth += (function[at - 1] == ')' ? 1 : 0) - (function[at - 1] == '(' ? 1 : 0);
    if (depth == 0) {
      return function.substr(0, at - 1);
    }
  }
  return function;
}

std::string to_text(const finding& fault) {
  std::string text;
  if (!fault.file.empty()) {
    text = fault.line == 0 ? fault.file + ": " : concat(fault.file, ':', fault.line, ": ");
  }
  text += concat("error: warpsafe", fault.target.empty() ? "" : " ", fault.target, ": ",
                 fault.summary, " [", fault.kind, "]\n");

  const auto add = [&](std::string_view label, const std::string& value) {
    constexpr std::size_t label_width = 10;
    if (!value.empty()) {
      text += concat("  ", label, std::string(label_width - label.size(), ' '), value, '\n');
    }
  };
  for (const std::string& frame : fault.inside) {
    add("inside:", frame);
  }
  for (const std::string& frame : fault.callers) {
    add("from:", frame);
  }
  for (const place& other : fault.related) {
    add(other.label + ':', other.line == 0 ? other.file : concat(other.file, ':', other.line));
  }
  add("kernel:", fault.kernel);
  add("where:", fault.where);
  add("expected:", fault.expected);
  add("found:", fault.found);
  add("remedy:", fault.remedy);
  add("note:", fault.note);
  return text;
}

}  // namespace warp::detail::report
