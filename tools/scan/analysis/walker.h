#pragma once

#include "scan/analysis/trace.h"

namespace warp::detail::scan {

/// A device pass in which a constant or function that host code names is something else.
struct dispute {
  const program* pass = nullptr;
  std::int64_t number = 0;
  const function* callee = nullptr;
};

using disputes = std::unordered_map<const node*, dispute>;

/// What only a walk through host code needs.
struct host_facts {
  disputes disputed;
  std::unordered_set<const function*> launchers;  ///< They lead to a kernel.
  int max_block_threads = 0;
};

/// Thrown for a kernel that is too large to follow.
struct too_large : std::exception {};

/// Follows code once at one width, through calls and both arms of unknown conditions, and fills a
/// trace. Its parts are in control.cpp, memory.cpp, arithmetic.cpp and waves.cpp.
class walker {
 public:
  static constexpr int max_kernel_steps = 20'000'000;
  static constexpr std::size_t max_call_depth = 1024;

  /// `host` is null for device code.
  walker(const program& code, const host_facts* host, trace& out)
      : code_(code), host_(host), out_(out) {}

  void run(const function& root, const launch* launched);

 private:
  /// How the last statement ended.
  enum class flow : std::uint8_t { goes_on, skips, leaves, stops };
  using changes = std::map<int, value>;

  /// What early exits have set aside until the end of their loop or function.
  struct exits {
    changes written{};
    std::optional<value> result{};
    bool is_taken = false;
  };

  struct arm {
    value result;
    changes written;
    flow end;
    const guard* last_guard;
  };

  value walk(const node& step);
  value walk_form(const node& step);
  value walk_choice(const node& choice);
  arm walk_arm(const node& body, const value& condition, bool holds);
  void walk_scope(const node& body);
  void walk_loop(const node& loop);
  void start_counter(const node& step, const node& loop, std::vector<int>& counters);
  value walk_call(const node& call);
  value enter(const function& callee, const std::vector<value>& arguments);
  [[nodiscard]] bool should_enter(const function& callee) const;
  value call_unseen(const node& call, const std::vector<value>& arguments);
  void walk_launch(const node& launched);
  value walk_function(const node& reference);
  void set_aside(exits& pending, const changes& written);
  void take_up(const exits& pending);
  void push_guard(const value& condition, bool holds, bool is_loop = false);
  void note_dispute(const influences& from, const node& use, const std::string& purpose);
  void note_lasting_dispute(const influences& from, const std::string& purpose);
  void note_host_constant(const influences& from, const node& use);
  [[nodiscard]] bool is_chosen_by_chip() const;

  value address_of(const node& object);
  value walk_address(const node& step);
  value moved(value pointer, const value& by);
  value load(const value& address, const node& at);
  void store(const value& address, value stored, const node& at);
  void note_access(const value& address, const node& at, bool is_read, bool is_write);
  [[nodiscard]] bool is_shared(const value& address) const;
  void set(int variable, value held);
  value join(const value& condition, const value& yes, const value& no);

  value walk_constant(const node& constant);
  value walk_thread(const node& index);
  value walk_arithmetic(const node& step);
  value walk_conversion(const node& step);
  void find_cut(const node& step, const value& left, const value& right, value& result);
  void make_lane(value& position, const cut& group);
  value real_width();
  [[nodiscard]] bool follows_target(const named_constant& constant) const;

  value walk_wave(const node& step);
  void measure_shuffle(exchange& made, int group) const;
  void keep_under_guard(value& kept, const guard* under, const node& at);

  /// The user's own line: the node's, or that of the call that led into a library.
  [[nodiscard]] site site_of(const node& step) const {
    return step.at.is_users ? step.at : caller_;
  }

  const program& code_;
  const host_facts* host_;
  trace& out_;
  const launch* launched_ = nullptr;
  const cut* block_cut_ = nullptr;

  std::unordered_map<int, value> variables_;
  changes* before_arm_ = nullptr;  ///< The earlier values of what the current arm has written.
  std::set<int> partial_results_;  ///< Shared variables that hold results of wave operations.
  const guard* guard_ = nullptr;
  flow flow_ = flow::goes_on;
  exits skipped_;
  exits left_;
  bool is_chosen_by_width_ = false;
  const guard* entry_guard_ = nullptr;
  std::vector<const function*> stack_;
  site caller_{};
  int steps_ = 0;
};

}  // namespace warp::detail::scan
