#include "scan/analysis/guard.h"

#include <algorithm>

namespace warp::detail::scan {
namespace {

/// Enough to count past the widest wave.
constexpr int max_rounds = 2 * wide_wave;

bool fails(const guard& test, const block_shape& block, const sample& at) {
  const std::optional<std::int64_t> result = evaluate(test.condition, block, at);
  return result && (*result != 0) != test.holds;
}

bool limits(const formula* condition, const block_shape& block, const formula* subject,
            bool by_any_thread_index) {
  if (condition == nullptr) {
    return false;
  }
  if (condition->is == term::arithmetic && is_comparison(condition->computes)) {
    for (const int side : {0, 1}) {
      const formula* limited = without_conversions(condition->parts.at(side));
      if (limited != nullptr && (limited->reads_thread || limited->counter != nullptr) &&
          !evaluate(condition->parts.at(1 - side), block, {}) &&
          (contains(limited, subject) ||
           (contains(subject, limited) && !limited->reads_block_index &&
            (by_any_thread_index || limited->is != term::thread)))) {
        return true;
      }
    }
  }
  return std::ranges::any_of(condition->parts, [&](const formula* part) {
    return limits(part, block, subject, by_any_thread_index);
  });
}

void find_leaders(const formula* condition, bool holds, std::vector<leader>& found) {
  condition = without_conversions(condition);
  if (condition == nullptr) {
    return;
  }
  const auto [first, second, third] = condition->parts;
  if (condition->is == term::select) {
    // Only one arm can give this result, so the condition chose that arm.
    const auto rules_out = [&](const formula* arm) {
      const std::optional<std::int64_t> result = number_of(arm);
      return result && (*result != 0) != holds;
    };
    if (rules_out(second) != rules_out(third)) {
      find_leaders(first, rules_out(third), found);
      find_leaders(rules_out(third) ? second : third, holds, found);
    }
    return;
  }
  if (condition->is != term::arithmetic) {
    return;
  }
  for (const int side : {0, 1}) {
    const formula* lane = without_conversions(condition->parts.at(side));
    const std::optional<std::int64_t> position = number_of(condition->parts.at(1 - side));
    if (lane == nullptr || lane->lane_of == nullptr || !position) {
      continue;
    }
    if (condition->computes == (holds ? operation::equal : operation::not_equal)) {
      found.push_back({.of = lane->lane_of, .position = *position});
    } else if (condition->computes == operation::less && holds == (side == 0) &&
               position == 1 - side) {
      found.push_back({.of = lane->lane_of, .position = 0});  // lane < 1, or not 0 < lane.
    }
  }
}

}  // namespace

bool any_sample(const block_shape& block, const guard* under, const formula* subject,
                const std::function<bool(const sample&)>& test) {
  const formula* counter = subject == nullptr ? nullptr : subject->counter;
  const guard* loop = nullptr;
  std::vector<const guard*> tests;
  bool reads_thread = subject == nullptr || subject->reads_thread;
  for (; under != nullptr; under = under->outer) {
    const formula* condition = under->condition;
    if (condition == nullptr) {
      continue;
    }
    const bool is_counted = contains(subject, condition->counter);
    if (under->is_loop && counter != nullptr && contains(condition, counter)) {
      loop = under;
    } else if (is_counted ||
               (condition->reads_thread && (condition->counter == nullptr || under->is_loop))) {
      tests.push_back(under);
    }
    reads_thread |= condition->reads_thread;
  }
  for (int thread = 0; thread < (reads_thread ? block.threads() : 1); ++thread) {
    for (int round = 0; round < (loop == nullptr ? 1 : max_rounds); ++round) {
      const sample at{.thread = thread, .counter = counter, .round = round};
      if (loop != nullptr && fails(*loop, block, at)) {
        break;
      }
      if (std::ranges::none_of(tests, [&](const guard* each) { return fails(*each, block, at); }) &&
          test(at)) {
        return true;
      }
      if (loop != nullptr && !evaluate(loop->condition, block, at)) {
        break;  // Later rounds may not happen.
      }
    }
  }
  return false;
}

bool has_upper_half(const block_shape& block, const guard* under) {
  return any_sample(block, under, nullptr,
                    [](const sample& at) { return at.thread % wide_wave >= narrow_wave; });
}

bool has_unknown_limit(const block_shape& block, const guard* under, const formula* subject,
                       bool by_any_thread_index) {
  return under != nullptr && (limits(under->condition, block, subject, by_any_thread_index) ||
                              has_unknown_limit(block, under->outer, subject, by_any_thread_index));
}

std::vector<leader> leaders_of(const guard* under) {
  std::vector<leader> found;
  for (; under != nullptr; under = under->outer) {
    find_leaders(under->condition, under->holds, found);
  }
  return found;
}

}  // namespace warp::detail::scan
