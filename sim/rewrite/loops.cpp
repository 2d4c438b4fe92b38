// The scheduler takes a loop to be one run of addresses with one jump back. Left alone, a compiler
// breaks that in three ways:
//   - it jumps back from each `continue`, and from each operand of a `||` in the condition;
//   - it drops a body's first block if that is empty, and later makes another out of place;
//   - it moves what follows a loop into the loop's only `break`.
// So each loop gets a step, a condition and a start that no optimiser can see through.
#include "passes.h"

namespace warp::sim::rewrite {
namespace {

constexpr const char* go_round = " ::warpsafe_sim::go_round(true) ";
// Clang does not optimise here and so keeps every block, each of which costs a hook.
constexpr const char* body_start =
    is_clang ? "" : " if (::warpsafe_sim::go_round(true), false) {} else ";

void wrap_condition(source& code, range condition) {
  const bool declares = code.find(condition, "=") != condition.last &&
                        code.is_word(condition.first) && !code.is(condition.first + 1, "=");
  const bool is_braced = code.is(condition.last - 1, "}");
  const bool never_repeats =
      condition.last == condition.first + 1 && code.is_any(condition.first, {"0", "false"});
  if (!declares && !is_braced && !never_repeats) {
    code.insert_after(condition.first - 1, " ::warpsafe_sim::go_round(static_cast<bool>((");
    code.insert_before(condition.last, ")))");
  }
}

void translate_for(source& code, range head) {
  const int first_end = code.find(head, ";");
  const int second_end = code.find({first_end + 1, head.last}, ";");
  if (second_end >= head.last) {
    return;  // A loop over a range has one already.
  }
  // The usual form is left alone, since OpenMP takes no other.
  const range condition{first_end + 1, second_end};
  bool branches = condition.last == condition.first + 1;
  for (int at = condition.first; at < condition.last; ++at) {
    branches = branches || code.is_any(at, {"||", "&&", "?", "or", "and"});
  }
  if (branches) {
    wrap_condition(code, condition);
  }
  if (condition.first == condition.last) {
    code.insert_after(first_end, go_round);
  }
  if (second_end + 1 == head.last) {
    code.insert_before(head.last, go_round);
  }
}

}  // namespace

void translate_loops(source& code) {
  // What the runtime's header includes comes before go_round is declared, and calls no kernel's
  // code.
  int at = 0;
  while (at < code.size() && !code.is(at, "go_round")) {
    ++at;
  }
  for (; at < code.size(); ++at) {
    note_routes(code, at);
    if (code.is(at, "for") && code.is(at + 1, "(")) {
      translate_for(code, {at + 2, code.partner(at + 1)});
      code.insert_after(code.partner(at + 1), body_start);
    } else if (code.is(at, "do")) {
      code.insert_after(at, body_start);
    } else if (code.is(at, "while") && code.is(at + 1, "(")) {
      const int close = code.partner(at + 1);
      wrap_condition(code, {at + 2, close});
      if (!code.is(close + 1, ";")) {  // Neither the end of a `do` nor an empty loop.
        code.replace(at, "for");
        code.replace(at + 1, "(;");
        code.insert_before(close, ';' + std::string(go_round));
        code.insert_after(close, body_start);
      }
    }
  }
}

}  // namespace warp::sim::rewrite
