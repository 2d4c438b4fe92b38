// How far each wave operation carries data.
#include <algorithm>
#include <bit>

#include "scan/analysis/walker.h"

namespace warp::detail::scan {
namespace {

bool crosses_halves(std::int64_t lane, std::int64_t source) {
  return source >= 0 && source < wide_wave && lane / narrow_wave != source / narrow_wave;
}

}  // namespace

void walker::measure_shuffle(exchange& made, int group) const {
  const formula* lane = made.lane.known;
  const bool is_by_index = made.source->exchanges == wave_operation::shuffle;
  if (lane == nullptr || has_unknown_limit(out_.block, guard_, lane)) {
    return;
  }
  bool is_known = true;
  bool crosses = false;
  any_sample(out_.block, guard_, lane, [&](const sample& at) {
    const std::optional<std::int64_t> number = evaluate(lane, out_.block, at);
    is_known &= number.has_value();
    const std::int64_t found = number.value_or(0);
    made.farthest = std::max(made.farthest, found);
    if (is_by_index) {
      crosses |=
          !lane->reads_thread || crosses_halves(at.thread % wide_wave, found & (wide_wave - 1));
    } else if (found > 0 && std::has_single_bit(static_cast<std::uint64_t>(found))) {
      made.distances |= found;
    }
    return !is_known || at.thread >= 2 * wide_wave;
  });
  if (!is_known) {
    made.distances = 0;
    return;
  }
  if (is_by_index) {
    made.reach = crosses ? group : 0;
    made.reach_by_width = made.group.from.by_width;
    return;
  }

  // A distance that comes again starts another reduction.
  const exchange* before = made.input.from.exchanged;
  made.reach_by_width = made.lane.from.by_width;
  if (before != nullptr && before->distances != 0 && (before->distances & made.distances) == 0) {
    made.distances |= before->distances;
    made.reach_by_width |= before->reach_by_width;
    made.is_on_partial_results = before->is_on_partial_results;
  }
  const auto span =
      static_cast<int>(std::bit_ceil(std::min<std::uint64_t>(made.distances + 1, wide_wave)));
  // Shuffles over some of the distances only rearrange data, as for matrix instructions.
  if (made.distances % span == static_cast<std::uint64_t>(span) - 1) {
    made.reach = std::min(span, group);
    if (group < span) {
      made.reach_by_width = made.group.from.by_width;
    }
  }
}

value walker::walk_wave(const node& step) {
  std::vector<value> parts;
  parts.reserve(step.parts.size());
  for (const node* part : step.parts) {
    parts.push_back(walk(*part));
  }
  const wave_operation what = step.exchanges;
  const value input = parts[input_part].blurred();
  value result{.from = input.from};
  result.from.by_width = false;
  result.from.origin = nullptr;
  result.from.exchanged = nullptr;

  if (host_ == nullptr && what != wave_operation::unknown_exchange) {
    exchange& made = out_.exchanges.emplace_back(
        exchange{.order = static_cast<int>(out_.exchanges.size()),
                 .source = &step,
                 .at = site_of(step),
                 .under = guard_,
                 .input = {.known = parts[input_part].known, .from = input.from},
                 .lane = parts[lane_part],
                 .group = parts[group_part],
                 .members = parts[mask_part],
                 .is_on_partial_results = input.from.by_partial_results});
    const auto group =
        static_cast<int>(std::clamp<std::int64_t>(made.group.number().value_or(0), 0, out_.lanes));
    if (is_shuffle(what)) {
      measure_shuffle(made, group);
    } else if (what != wave_operation::tile && what != wave_operation::barrier &&
               (made.members.known == nullptr || made.members.number())) {
      made.reach = group;
      // A library's default is the wave, and instantiation has turned it into a number.
      made.reach_by_width = made.group.from.by_width || (group == out_.lanes && !step.is_in_tile);
    }
    for (const value* operand : {&made.lane, &made.group}) {
      if (operand->from.origin != nullptr) {
        out_.constants[operand->from.origin].is_in_wave_operation = true;
      }
    }
    if (what == wave_operation::ballot || what == wave_operation::lane_mask) {
      result.mask = group == out_.lanes ? &made : nullptr;
    }
    if (what == wave_operation::first_lane) {
      result.known = parts[input_part].known;  // It is used on what a wave's lanes agree about.
      result.from = input.from;
    } else if (what != wave_operation::lane_mask) {
      result.from.exchanged = &made;
    }
  }
  for (std::size_t output = wave_parts; output < parts.size(); ++output) {
    store(parts[output], result, step);
  }
  return result;
}

/// A scan's guard, such as `lane >= distance`, decides whether data leaves a group of 32.
void walker::keep_under_guard(value& kept, const guard* under, const node& at) {
  const exchange* shuffle = kept.from.exchanged;
  if (shuffle == nullptr || under == nullptr || under->outer != shuffle->under ||
      out_.lanes != wide_wave || shuffle->group.number() != wide_wave ||
      !is_width(shuffle->reach)) {
    return;
  }
  const wave_operation what = shuffle->source->exchanges;
  const cut* lanes = under->from.lanes.of(other_width(shuffle->reach));
  if (lanes == nullptr ||
      (what != wave_operation::shuffle_up && what != wave_operation::shuffle_down)) {
    return;
  }
  const bool crosses = any_sample(out_.block, under, shuffle->lane.known, [&](const sample& each) {
    const std::int64_t distance = evaluate(shuffle->lane.known, out_.block, each).value_or(0);
    const int lane = each.thread % wide_wave;
    return crosses_halves(lane, lane + (what == wave_operation::shuffle_up ? -distance : distance));
  });
  if (crosses && shuffle->reach == wide_wave) {
    out_.result_uses.push_back({.at = site_of(at), .under = under, .result = kept.from});
    return;
  }
  exchange& guarded = out_.exchanges.emplace_back(*shuffle);
  guarded.order = static_cast<int>(out_.exchanges.size()) - 1;
  if (!crosses) {
    guarded.reach = narrow_wave;
    guarded.reach_by_width = false;
  } else if (what == wave_operation::shuffle_up) {
    guarded.scan_lanes = lanes;
  }
  kept.from.exchanged = &guarded;
}

}  // namespace warp::detail::scan
