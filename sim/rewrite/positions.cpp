// Gives each function and loop a frame (see <sim/position.h>), and numbers the statements in it:
//
//   { frame f; f.enter_function(true);
//     f.at(1); { frame g; g.enter_loop(); for (int i = 0; i < n; g.next_turn(), ++i) {
//       if (odd(i)) { g.at(2); votes += __ballot(1); } } } }
//
// Code that cannot reach a collective is left as it is.
#include "passes.h"

namespace warp::sim::rewrite {
namespace {

// NOLINTBEGIN(misc-no-recursion): statements nest.
class position_tracker {
 public:
  position_tracker(source& code, const std::vector<function>& functions)
      : code_(code), calls_(code, functions) {
    for (int at = 0; at < code.size(); ++at) {
      if (code.is(at, "volatile") &&
          (code.is(at - 1, "__device__") || code.is(at + 1, "__device__"))) {
        note_volatile_names({at, at + 1});
      }
    }
    volatile_globals_ = now_.volatile_names;
  }

  /// Does nothing the second time, so a nested function may be reached both ways.
  void function_body(int head, int body) {
    if (!visited_.insert(body).second) {
      return;
    }
    const context outer = now_;
    const int end = code_.partner(body);
    if (depth_++ == 0) {
      now_ = {};
      now_.scope = {head, end};
      now_.volatile_names = volatile_globals_;
      frames_ = 0;
    }
    note_volatile_names({head, end});
    if (needs_position({body, end})) {
      now_.frame = new_frame_name();
      now_.places = 0;
      code_.insert_after(body,
                         declare(now_.frame) + now_.frame + ".enter_function(" +
                             (calls_.surely_converges(range{body, end}) ? "true);" : "false);"));
      statements(body);
    }
    --depth_;
    now_ = outer;
  }

  /// HIP lets a kernel call a lambda that host code wrote without any marker.
  void unmarked_lambdas() {
    for (int at = 0; at < code_.size(); ++at) {
      const int body = code_.is(at, "[") && !code_.file(at).is_system ? lambda_body(code_, at) : 0;
      if (body != 0 && calls_.surely_converges(range{body, code_.partner(body)})) {
        function_body(at, body);
      }
    }
  }

 private:
  struct context {
    range scope{};
    std::string frame;
    int places = 0;
    std::set<std::string_view> volatile_names;
  };

  std::string new_frame_name() { return "warpsafe_frame_" + std::to_string(++frames_); }

  static std::string declare(const std::string& frame) {
    return " __attribute__((cleanup(warpsafe_sim_leave))) ::warp::sim::detail::frame " + frame +
           "{}; ";
  }

  std::string mark(int at) {
    return now_.frame + ".at(" + std::to_string(++now_.places) + ", " +
           std::to_string(code_.line(at)) + ")";
  }

  void note_volatile_names(range tokens) {
    for (int at = tokens.first; at < tokens.last; ++at) {
      if (code_.is(at, "volatile")) {
        int end = at;
        while (code_.is_word(end) || code_.is_any(end, {"*", "&", "::"})) {
          ++end;
        }
        if (end - at > 2 || code_.is_any(end, {"=", "[", ",", ";"})) {
          now_.volatile_names.insert(code_.is_word(end - 1) ? code_[end - 1] : "");
        }
      }
    }
  }

  [[nodiscard]] bool touches_volatile(range tokens) const {
    for (int at = tokens.first; at < tokens.last; ++at) {
      if ((code_.is(at, "volatile") && !code_.is_any(at - 1, {"asm", "__asm__"})) ||
          now_.volatile_names.count(code_[at]) != 0) {
        return true;
      }
    }
    return false;
  }

  [[nodiscard]] bool needs_position(range tokens) const {
    return calls_.may_converge(tokens, now_.scope) || touches_volatile(tokens);
  }

  void expect(int at, const char* text) const {
    if (!code_.is(at, text)) {
      code_.refuse(at, std::string("'") + text + "' in this statement", "correct the syntax");
    }
  }

  [[nodiscard]] range inside_parentheses(int at) const {
    expect(at, "(");
    return {at + 1, code_.partner(at)};
  }

  /// The token after the attributes and labels at `at`.
  [[nodiscard]] int skip_labels(int at) const {
    for (;;) {
      if (code_.is(at, "[") && code_.is(at + 1, "[")) {
        at = code_.next(at);
      } else if (code_.is(at, "case")) {
        at = code_.find({at, now_.scope.last}, ":") + 1;
      } else if (code_.is_word(at) && code_.is(at + 1, ":")) {
        at += 2;
      } else {
        return at;
      }
    }
  }

  [[nodiscard]] int head_of(int keyword) const {
    return code_.is(keyword + 1, "constexpr") ? keyword + 2 : keyword + 1;
  }

  /// The token after the statement that starts at `at`.
  [[nodiscard]] int end_of(int at) const {
    at = skip_labels(at);
    if (code_.is(at, "{")) {
      return code_.next(at);
    }
    if (code_.is_any(at, {"if", "for", "while", "switch"})) {
      const int end = end_of(inside_parentheses(head_of(at)).last + 1);
      return code_.is(at, "if") && code_.is(end, "else") ? end_of(end + 1) : end;
    }
    if (code_.is(at, "try")) {  // In the host's part of a __host__ __device__ function.
      at = code_.next(at + 1);
      while (code_.is(at, "catch")) {
        at = code_.next(code_.next(at + 1));
      }
      return at;
    }
    if (code_.is(at, "do")) {
      at = end_of(at + 1);
      expect(at, "while");
    }
    while (!code_.is(at, ";") && code_.partner(at) >= at) {
      at = code_.next(at);
    }
    expect(at, ";");
    return at + 1;
  }

  void statements(int brace) {
    const int end = code_.partner(brace);
    for (int at = brace + 1; skip_labels(at) < end; at = end_of(at)) {
      statement(at);
    }
  }

  /// The body of an if or a loop, which gains braces.
  void substatement(int at, const std::string& prologue = "") {
    const int end = end_of(at);
    code_.insert_before(at, "{ " + prologue);
    statement(at);
    code_.insert_after(end - 1, " }");
  }

  void statement(int start) {
    const int at = skip_labels(start);
    const range whole{at, end_of(at)};
    if (!needs_position(whole)) {
      return;
    }
    // A mark goes after the labels, but before the statement's attributes.
    int front = at;
    while (front > start && code_.is(front - 1, "]")) {
      front = code_.partner(front - 1);
    }

    if (code_.is(at, "{")) {
      statements(at);
    } else if (code_.is_any(at, {"if", "switch"})) {
      const range head = inside_parentheses(head_of(at));
      if (!code_.is(at + 1, "constexpr") && needs_position(head)) {
        announce(front, head);
        expressions(head);
      }
      substatement(head.last + 1);
      if (const int after = end_of(head.last + 1); after < whole.last) {
        substatement(after + 1);
      }
    } else if (code_.is_any(at, {"for", "while", "do"})) {
      loop(front, whole);
    } else if (!declares_only(at)) {
      announce(front, whole);
      const bool stores = open_volatile_store(whole);
      expressions(whole);
      if (stores) {
        code_.insert_before(whole.last - 1, ")");
        code_.insert_after(whole.last - 1, ' ' + mark(at) + ".in_step();");
      }
    }
  }

  /// Whether nothing runs in the statement at `at`.
  [[nodiscard]] bool declares_only(int at) const {
    return code_.is_any(at, {"static_assert", "using", "typedef", "try"}) ||
           (code_.is_any(at, {"struct", "class", "union", "enum"}) &&
            (code_.is(at + 1, "{") || code_.is_any(at + 2, {"{", ":"})));
  }

  void announce(int front, range tokens) {
    const char* const ending = touches_volatile(tokens) ? ".in_step(); " : "; ";
    code_.insert_before(front, mark(tokens.first) + ending);
  }

  /// In `shared[i] += shared[i + 16]` every lane of a wave loads before any stores.
  bool open_volatile_store(range whole) {
    int sign = whole.first;
    while (sign < whole.last && !code_.is_any(sign, {"=", "+=", "-=", "*=", "|=", "&=", "^="})) {
      sign = code_.next(sign);
    }
    const bool is_element = code_.is(whole.first, "*") ||
                            (code_.is(code_.next(whole.first), "[") && code_.is(sign - 1, "]"));
    if (sign >= whole.last || !is_element || !touches_volatile({whole.first, sign}) ||
        code_.is(sign + 1, "{") || code_.find(whole, ",") != whole.last) {
      return false;
    }
    code_.insert_after(sign, ' ' + now_.frame + ".loaded(" + std::to_string(++now_.places) + ", ");
    return true;
  }

  void loop(int front, range whole) {
    const int keyword = whole.first;
    const bool is_do = code_.is(keyword, "do");
    const range head = inside_parentheses(is_do ? end_of(keyword + 1) + 1 : keyword + 1);
    const int body = is_do ? keyword + 1 : head.last + 1;
    const std::string outer = now_.frame;
    const std::string frame = new_frame_name();
    code_.insert_before(front, mark(keyword) + "; {" + declare(frame) + frame + ".enter_loop(); ");
    now_.frame = frame;
    // A loop that polls memory must let other waves run.
    const std::string turn = frame + ".next_turn(" + std::to_string(code_.line(head.first)) + ")" +
                             (touches_volatile(head) ? ".in_step()" : "");

    std::string prologue;
    const int first_end = code_.find(head, ";");
    const int second_end = code_.find({first_end + 1, head.last}, ";");
    if (is_do) {
      code_.insert_after(head.first - 1, turn + ", ");
      expressions(head);
    } else if (code_.is(keyword, "while")) {
      code_.replace(keyword, "for");
      code_.insert_after(head.first - 1, "; ");
      expressions(head);
      code_.insert_before(head.last, "; " + turn);
    } else if (second_end < head.last) {
      code_.insert_after(second_end, ' ' + turn + (second_end + 1 < head.last ? ", " : ""));
      expressions(head);
    } else {
      expressions(head);
      prologue = turn + "; ";
    }
    substatement(body, prologue);
    code_.insert_after(whole.last - 1, " }");
    now_.frame = outer;
  }

  /// `?:`, `&&` and `||` may send lanes to different calls in one statement. Each call that follows
  /// one of them gets a frame, so that it leaves no trace in the lanes that made it.
  void expressions(range tokens) {
    std::vector<range> calls;
    collect_conditional_calls(tokens, false, calls);
    if (calls.empty() || calls_.count_doubtful_calls(tokens, now_.scope) < 2) {
      return;
    }
    // A call is listed after those inside it, and must open before them.
    for (std::size_t i = calls.size(); i-- > 0;) {
      const std::string frame = new_frame_name();
      code_.insert_before(calls[i].first, "([&]() -> decltype(auto) {" + declare(frame) + frame +
                                              ".enter_branch(" + std::to_string(i) + "); return ");
      code_.insert_after(calls[i].last - 1, "; }())");
    }
  }

  /// Also visits the functions nested in `tokens`.
  void collect_conditional_calls(range tokens, bool conditional, std::vector<range>& calls) {
    const bool inherited = conditional;
    for (int at = tokens.first; at < tokens.last; at = code_.next(at)) {
      if (const int body = lambda_body(code_, at)) {
        function_body(at, body);
        at = body;
      } else if (code_.is(at, "(") && code_.is(at + 1, "{") &&
                 code_.is(code_.partner(at) - 1, "}") && code_.is(code_.partner(at) - 2, ";")) {
        function_body(at, at + 1);  // A statement expression.
      } else if (code_.partner(at) > at && !code_.is_any(at - 1, {"decltype", "sizeof"})) {
        collect_conditional_calls({at + 1, code_.partner(at)}, conditional, calls);
        if (conditional && calls_.surely_converges(at)) {
          calls.push_back({code_.postfix_start(at - 1), code_.next(at)});
        }
      } else if (code_.is_any(at, {"?", "&&", "||", "and", "or"}) && !code_.is(at - 1, "auto")) {
        conditional = true;
      } else if (code_.is(at, ";")) {
        conditional = inherited;
      }
    }
  }

  source& code_;
  call_graph calls_;
  std::set<int> visited_;
  std::set<std::string_view> volatile_globals_;
  context now_;
  int depth_ = 0;
  int frames_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void track_positions(source& code, const std::vector<function>& functions) {
  position_tracker tracker(code, functions);
  for (const function& each : functions) {
    if (each.body != 0) {
      tracker.function_body(each.head, each.body);
    }
  }
  tracker.unmarked_lambdas();
}

}  // namespace warp::sim::rewrite
