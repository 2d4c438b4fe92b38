// Threads are dealt out in groups of one size, and a wave operation assumes the other.
#include <algorithm>

#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

constexpr const char* use_one_size =
    "use one size for both: warpSize throughout, or 32 throughout with 32 as each operation's "
    "width";

class mixtures {
 public:
  mixtures(const evidence& about, verdicts& out) : about_(about), seen_(about.seen), out_(out) {}

  void check_use(const result_use& use);
  void check_broadcast(const exchange& call);
  void check_distance(const exchange& call);

  void check_position(const calculation& step);
  void check_first_lane(const exchange& call);
  void check_storage(const exchange& call);
  void check_round(const exchange& call);

 private:
  [[nodiscard]] bool disagree(const cut& group, const exchange& call) const;
  [[nodiscard]] bool has_both_leaders(const exchange& call) const;
  void check_leader(const result_use& use, const leader& one);
  void check_first_thread(const result_use& use);
  void report(const cut& group, const exchange& call);

  const evidence& about_;
  const trace& seen_;
  verdicts& out_;
  std::set<const node*> reported_;
};

/// Sizes that differ on every target are not a matter of width.
bool mixtures::disagree(const cut& group, const exchange& call) const {
  if (!is_width(call.reach) || call.reach == group.period ||
      !has_upper_half(seen_.block, call.under)) {
    return false;
  }
  if (call.reach > group.period) {
    return !group.by_width;
  }
  if (call.is_on_partial_results || !has_upper_half(seen_.block, call.input.from.data_only_if) ||
      call.farthest >= seen_.lanes) {
    return false;  // A block has at most 32 waves to sum up; and too-wide names the other.
  }
  return seen_.lanes == wide_wave ? group.by_width && !call.reach_by_width : call.reach_by_width;
}

/// Whether each half of a group of 64 has its result taken.
bool mixtures::has_both_leaders(const exchange& call) const {
  std::set<std::int64_t> halves;
  for (const result_use& use : seen_.result_uses) {
    for (const leader& one :
         use.result.exchanged == &call ? leaders_of(use.under) : std::vector<leader>()) {
      halves.insert(one.position / narrow_wave);
    }
  }
  for (const exchange& later : seen_.exchanges) {
    if (later.input.from.exchanged == &call && later.lane.number()) {
      halves.insert(later.lane.number().value_or(0) / narrow_wave);
    }
  }
  return halves.size() > 1;
}

void mixtures::report(const cut& group, const exchange& call) {
  reported_.insert(call.source);
  if (is_wrong_width(about_, group.origin)) {
    return;
  }

  const std::string lanes = call.reach == seen_.lanes
                                ? concat("the whole wave of ", call.reach, " lanes")
                                : concat("only ", call.reach, " lanes");
  out_.add(
      group.by_width ? call.at : group.at,
      {.summary = concat("groups of ", group.period, " threads meet an operation over ", lanes),
       .related = {place_of("groups", group.at), place_of("wave op", call.at)},
       .expected = concat(call.source->name, " to span one group of ",
                          describe(group.period, group.origin)),
       .found = concat("it spans ", call.reach, " lanes"),
       .remedy = use_one_size});
}

/// The right number of threads store, but the wrong ones, or to the places of groups of 32.
void mixtures::check_leader(const result_use& use, const leader& one) {
  const exchange& call = *use.result.exchanged;
  if (call.reach != wide_wave || call.source->exchanges == wave_operation::ballot) {
    return;
  }
  const cut* row = use.address.groups.of(narrow_wave);
  if (row != nullptr && !row->is_subdivision && use.address.groups.of(wide_wave) == nullptr &&
      disagree(*row, call)) {
    report(*row, call);
  } else if (one.position == narrow_wave - 1 &&
             call.source->exchanges == wave_operation::shuffle_up && !has_both_leaders(call)) {
    report({.at = use.at, .period = narrow_wave}, call);  // A scan's total is in lane 63.
  }
}

/// The block's first 64 threads reduce, and thread 0 stores.
void mixtures::check_first_thread(const result_use& use) {
  const exchange& call = *use.result.exchanged;
  const auto is_last = [&](const guard* under, int thread) {
    const auto has_from = [&](int first) {
      return any_sample(seen_.block, under, nullptr,
                        [&](const sample& at) { return at.thread >= first; });
    };
    return has_from(thread) && !has_from(thread + 1);
  };
  if (call.reach != narrow_wave || !is_last(use.under, 0) || !is_last(call.under, wide_wave - 1)) {
    return;
  }
  cut first_threads{.at = use.at, .period = wide_wave};
  for (const guard* each = call.under; each != nullptr; each = each->outer) {
    first_threads.by_width |=
        each->from.by_width && each->condition != nullptr && each->condition->reads_thread;
  }
  if (disagree(first_threads, call)) {
    report(first_threads, call);
  }
}

void mixtures::check_use(const result_use& use) {
  const exchange& call = *use.result.exchanged;
  if (!use.is_in_memory) {
    if (const cut* group = use.under->from.lanes.of(narrow_wave); disagree(*group, call)) {
      report(*group, call);
    }
    return;
  }
  if (!is_width(call.reach) || (call.reach == narrow_wave && use.result.by_partial_results)) {
    return;
  }
  if (call.scan_lanes != nullptr && disagree(*call.scan_lanes, call)) {
    report(*call.scan_lanes, call);
    return;
  }
  const std::vector<leader> leaders = leaders_of(use.under);
  const auto fitting =
      std::ranges::find(leaders, call.reach, [](const leader& one) { return one.of->period; });
  if (fitting != leaders.end()) {
    check_leader(use, *fitting);
    return;
  }
  if (leaders.empty()) {
    check_first_thread(use);
  }
  for (const leader& one : leaders) {
    if (disagree(*one.of, call) && (call.reach == wide_wave || !has_both_leaders(call))) {
      report(*one.of, call);
      return;
    }
  }

  // With no leader, each group writes its own row. A tile's rows are no such groups, so the
  // operation's input must have come from the row too.
  const cut* row = use.address.groups.of(other_width(call.reach));
  if (row == nullptr || row->is_subdivision || use.address.cut_by(call.reach) != nullptr ||
      call.input.from.cut_by(call.reach) != nullptr || call.is_on_partial_results ||
      call.source->exchanges == wave_operation::ballot) {
    return;
  }
  if ((call.input.from.cut_by(row->period) != nullptr ||
       use.address.lanes.of(row->period) == nullptr ||
       call.source->exchanges == wave_operation::shuffle) &&
      disagree(*row, call)) {
    report(*row, call);
  }
}

/// A read of one lane of the whole wave, where the data or the lane is of a group of 32.
void mixtures::check_broadcast(const exchange& call) {
  if (call.source->exchanges != wave_operation::shuffle || call.reach != wide_wave ||
      call.farthest >= narrow_wave || call.is_on_partial_results ||
      call.lane.from.cut_by(wide_wave) != nullptr) {
    return;
  }
  const exchange* before = call.input.from.exchanged;
  const cut* group = call.lane.from.lanes.of(narrow_wave);
  if (group == nullptr && (before == nullptr || before->reach != wide_wave) &&
      call.input.from.cut_by(wide_wave) == nullptr &&
      (call.input.from.by_data || call.input.from.groups.of(narrow_wave) != nullptr)) {
    group = call.input.from.cut_by(narrow_wave);
  }
  if (group != nullptr && !group->is_subdivision && disagree(*group, call)) {
    report(*group, call);
  } else if (before != nullptr && call.lane.number() && has_upper_half(seen_.block, call.under)) {
    const cut wave{.at = call.at, .period = wide_wave, .by_width = true};
    if (before->reach == narrow_wave && disagree(wave, *before) && !has_both_leaders(*before)) {
      report(wave, *before);
    } else if (before->reach == wide_wave && call.farthest == narrow_wave - 1 &&
               !call.lane.from.by_width &&
               before->source->exchanges == wave_operation::shuffle_up) {
      report({.at = call.at, .period = narrow_wave}, *before);  // A scan's total is in lane 63.
    }
  }
}

/// The distances follow the wave, and the shuffle's own width does not.
void mixtures::check_distance(const exchange& call) {
  if (is_shuffle(call.source->exchanges) && call.group.number() == narrow_wave &&
      !call.group.from.by_width && call.lane.from.by_width && seen_.lanes == wide_wave &&
      call.source->exchanges == wave_operation::shuffle_xor && call.farthest >= narrow_wave) {
    out_.add(call.at, {.summary = "a shuffle's distance follows the wave, and its width is 32",
                       .expected = "a distance below the shuffle's width",
                       .found = concat("a distance of ", call.farthest),
                       .remedy = use_one_size});
  }
}

/// The lanes of a wave disagree on `threadIdx.x / 32`.
void mixtures::check_first_lane(const exchange& call) {
  const cut* group = call.input.from.groups.of(narrow_wave);
  if (call.source->exchanges == wave_operation::first_lane && group != nullptr &&
      !group->is_subdivision && call.input.from.lanes.of(narrow_wave) == nullptr &&
      disagree(*group, call) &&
      evaluate(call.input.known, seen_.block, {}) !=
          evaluate(call.input.known, seen_.block, {.thread = narrow_wave})) {
    report(*group, call);
  }
}

/// A library's primitive takes one storage for each group that it spans.
void mixtures::check_storage(const exchange& call) {
  if (call.source->exchanges != wave_operation::collective || !is_width(call.reach) ||
      reported_.contains(call.source) || call.lane.from.groups.of(call.reach) != nullptr) {
    return;
  }
  const cut* group = call.lane.from.groups.of(other_width(call.reach));
  if (group != nullptr && !group->is_subdivision && disagree(*group, call)) {
    report(*group, call);
  }
}

/// Each lane of the wave loads an element, and a loop hands round those of the first 32.
void mixtures::check_round(const exchange& call) {
  const formula* lane = without_conversions(call.lane.known);
  const cut* wave = call.input.from.lanes.of(wide_wave);
  if (call.source->exchanges != wave_operation::shuffle || call.reach != wide_wave ||
      lane == nullptr || lane->is != term::counter || lane->reads_thread ||
      call.lane.from.by_width || call.farthest != narrow_wave - 1 || wave == nullptr ||
      !wave->by_width || !call.input.from.by_data || call.is_on_partial_results ||
      call.input.from.exchanged != nullptr ||
      !has_upper_half(seen_.block, call.input.from.data_only_if) ||
      std::ranges::any_of(seen_.exchanges, [&](const exchange& other) {
        return other.source->exchanges == wave_operation::shuffle && other.farthest >= narrow_wave;
      })) {
    return;
  }
  exchange round = call;
  round.reach = narrow_wave;
  report(*wave, round);
}

/// The last lane is named by one size, and lanes are numbered by the other.
void mixtures::check_position(const calculation& step) {
  if (step.source->is != form::arithmetic || !is_equality(step.source->computes)) {
    return;
  }
  const value& position = step.left.number() ? step.left : step.right;
  const cut* group = lane_cut(step.left.number() ? step.right : step.left);
  if (group == nullptr || group->period != narrow_wave || position.number() != wide_wave - 1 ||
      group->by_width == position.from.by_width || is_wrong_width(about_, position.from.origin)) {
    return;
  }
  out_.add(position.from.by_width ? group->at : step.at,
           {.summary = "a lane number below 32 is compared with 63",
            .related = {place_of("lane", group->at), place_of("test", step.at)},
            .expected = "a test that the last lane passes",
            .found = "a test that no lane passes",
            .remedy = use_one_size});
}

}  // namespace

void check_lane_arithmetic(const evidence& about, verdicts& out) {
  mixtures found(about, out);
  for (const result_use& use : about.seen.result_uses) {
    found.check_use(use);
  }
  for (const exchange& call : about.seen.exchanges) {
    if (call.source->is == form::wave) {
      found.check_broadcast(call);
      found.check_distance(call);
      found.check_first_lane(call);
      found.check_storage(call);
      found.check_round(call);
    }
  }

  for (const calculation& step : about.seen.calculations) {
    found.check_position(step);
  }
}

}  // namespace warp::detail::scan
