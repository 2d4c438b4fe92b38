// AMD's compiler may nest a loop in itself if a lane can go round without reaching any test of its
// end, and may join two loops that start at the same place. Lanes then meet in other turns than the
// source says. So in such a loop each lane notes the last test that it reached, and the scheduler
// reports a collective of lanes whose notes differ.
#include "passes.h"

namespace warp::sim::rewrite {
namespace {

struct loop {
  range condition{};
  int body = 0;  ///< Its first token. 0 for a loop with a step, which all its lanes go round by.
};

loop read_loop(const source& code, int at) {
  if (code.is(at, "do") && !code.is_any(at + 1, {"do", "for", "while"})) {
    const int end = code.find({at + 1, code.size()}, "while");
    const bool repeats = code.is(end + 1, "(") && !code.is_any(end + 2, {"false", "0"});
    return repeats ? loop{{end + 2, code.partner(end + 1)}, at + 1} : loop{};
  }
  if (!code.is_any(at, {"for", "while"}) || !code.is(at + 1, "(")) {
    return {};
  }
  const int close = code.partner(at + 1);
  if (code.is(at, "while")) {
    return {{at + 2, close}, code.is(close + 1, ";") ? 0 : close + 1};
  }
  return {{code.find({at + 2, close}, ";") + 1, close - 1},
          code.is(close - 1, ";") ? close + 1 : 0};
}

/// Where a lane takes a note: before a statement, or after `&&` or `||`.
using tests = std::vector<int>;

void add_operands(const source& code, range condition, tests& found) {
  if (code.find(condition, "=") != condition.last) {
    return;  // It may declare a reference.
  }
  for (int at = condition.first; at < condition.last;) {
    if (code.is_any(at, {"&&", "||", "and", "or"}) && !code.is(at - 1, "...") &&
        !code.is_any(at + 1, {"...", ">", ")", ","})) {
      found.push_back(at);
    }
    const bool groups = code.is(at, "(") && !code.is_name(at - 1) && !code.is(at - 1, "]");
    at = groups ? at + 1 : code.next(at);
  }
}

/// A jump from outside to a label would pass over the declaration of the notes.
bool has_label(const source& code, int body) {
  for (int at = body + 1; at < code.partner(body); ++at) {
    if (code.is(at, "case") || (code.is(at + 1, ":") && code.is_any(at - 1, {";", "{", "}"}))) {
      return true;
    }
    at = code.is(at, "switch") ? code.partner(code.next(at + 1)) : at;
  }
  return false;
}

/// The tests up to a body's last way out, which may be to assign to the loop's `flag`. None if
/// every lane that stays in the loop goes on from there to the same statement.
tests tests_before_exit(const source& code, int brace, std::string_view flag) {
  int last_statement = brace;
  for (int at = brace + 1; at < code.partner(brace); at = code.next(at)) {
    const bool starts = code.is_any(at - 1, {";", "}"}) && !code.is_any(at, {"else", ";"});
    last_statement = starts ? at : last_statement;
  }
  tests found;
  std::size_t needed = 0;
  bool may_continue = false;
  for (int at = brace + 1; at < code.partner(brace);) {
    const bool starts = code.is_any(at - 1, {";", "{", "}", "else"}) ||
                        (code.is(at - 1, ")") && code.is(code.partner(at - 1) - 1, "if"));
    const bool assigns = code[at] == flag && code.is_any(at + 1, {"=", "|=", "&="});
    if (starts && (assigns || code.is_any(at, {"break", "return", "goto"}))) {
      found.push_back(at);
      add_operands(code, {at + 2, assigns ? code.find({at, code.size()}, ";") : at + 2}, found);
      needed = may_continue || at >= last_statement ? found.size() : 0;
    } else if (code.is(at, "if") && code.is(at + 1, "(")) {
      found.push_back(at);
      add_operands(code, {at + 2, code.partner(at + 1)}, found);
    }
    may_continue = may_continue || code.is(at, "continue");
    at = starts && code.is(at, "{") ? at + 1 : code.next(at);  // Not into lambdas or other loops.
  }
  found.resize(needed);
  return found;
}

}  // namespace

void note_routes(source& code, int at) {
  const auto [condition, body] = read_loop(code, at);
  if (body == 0 || code.file(at).name.find("/c++/") != std::string::npos) {
    return;
  }
  // A condition of at most one word is a flag or a constant, so the body holds the real tests.
  const int word = condition.first + (code.is(condition.first, "!") ? 1 : 0);
  tests found;
  if (word + 1 >= condition.last && code.is(body, "{")) {
    found = tests_before_exit(code, body, code[word]);
  } else if (code.is(at, "do")) {
    add_operands(code, condition, found);
  }
  const bool starts_untested =
      code.is(at, "do") || code.is_any(condition.first, {";", "true", "1"});
  const int inner = starts_untested && code.is(body, "{") ? read_loop(code, body + 1).body : 0;
  if ((found.empty() && inner == 0) || has_label(code, body)) {
    return;
  }

  const std::string route = "warpsafe_route" + std::to_string(at);
  const auto doing = [](const std::string& work) { return " if (" + work + ", false) {} else "; };
  code.insert_before(at, " if (::warpsafe_sim::route " + route + "{}; false) {} else ");
  code.insert_before(body, doing("::warpsafe_sim::begin_turn(" + route + ')'));
  if (inner != 0) {
    code.insert_before(inner, doing("::warpsafe_sim::begin_inner_turn(" + route + ')'));
  }
  for (const int test : found) {
    const std::string note = "::warpsafe_sim::reach(" + route + ", " + std::to_string(test) + ')';
    if (code.is_any(test, {"&&", "||", "and", "or"})) {
      code.insert_after(test, ' ' + note + " && ");
    } else {
      code.insert_before(test, doing(note));
    }
  }
}

}  // namespace warp::sim::rewrite
