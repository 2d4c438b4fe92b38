#include "run/checks/number_types.h"

#include "run/machine/lanes.h"

namespace warp::detail::run {
namespace {

using role = footprint::role;

/// The compiler keeps spare scalars in the lanes of a vector, whichever lanes are active.
lane_mask lanes_touched(const wave& w) {
  const std::optional<int> lane = w.current->touches.fixed_lane;
  return lane ? lane_mask{1} << *lane % w.lanes : w.exec();
}

number_type merged(const lane_types& types, lane_mask lanes) {
  number_type all;
  each_lane_in(lanes, [&](int lane) { all.merge(types[lane]); });
  return all;
}

number_type computed(const footprint& touches, number_type sources) {
  if (touches.produces == number_kind::integer) {
    return {};
  }
  if (touches.produces) {
    return {.kind = *touches.produces, .coarsest = std::max(*touches.produces, sources.coarsest)};
  }
  if (sources.kind == number_kind::f32 || sources.kind == number_kind::reshaped_f32) {
    return {.kind = number_kind::reshaped_f32,
            .coarsest = touches.takes_bit_16 ? number_kind::bf16 : sources.coarsest};
  }
  return sources;
}

}  // namespace

lane_types wave_types::of_sources(const wave& w, std::optional<int> word) const {
  const footprint& touches = w.current->touches;
  lane_types all{};
  for (const footprint::registers& range : touches.operands) {
    if (range.is_selector || (range.is_result && !touches.accumulates)) {
      continue;
    }
    for (int offset = word.value_or(0); offset < range.count && offset == word.value_or(offset);
         ++offset) {
      const int index = range.first + offset;
      for (int lane = 0; lane < max_lanes; ++lane) {
        all[lane].merge(range.is_vector ? vectors[index][lane] : scalars[index]);
      }
    }
  }
  return all;
}

void wave_types::set_results(const wave& w, const lane_types& types, std::optional<int> word) {
  const footprint& touches = w.current->touches;
  const lane_mask lanes = lanes_touched(w);
  for (const footprint::registers& range : touches.operands) {
    const bool is_carry = &range != touches.operands.data();
    for (int offset = word.value_or(0);
         range.is_result && offset < range.count && offset == word.value_or(offset); ++offset) {
      const int index = range.first + offset;
      if (range.is_vector) {
        each_lane_in(lanes, [&](int lane) { vectors[index][lane] = types[lane]; });
      } else {
        scalars[index] = is_carry ? number_type{} : merged(types, lanes != 0 ? lanes : w.all_lanes);
      }
    }
  }
}

void wave_types::follow(const wave& w) {
  const footprint& touches = w.current->touches;
  if (touches.does == role::move) {  // One move may carry a float and an integer.
    const std::array words{of_sources(w, 0), of_sources(w, 1)};
    set_results(w, words[0], 0);
    set_results(w, words[1], 1);
    return;
  }
  lane_types types{};
  if (touches.does == role::arithmetic || touches.does == role::cross_lane) {
    types = of_sources(w);
    if (touches.does == role::cross_lane) {
      types.fill(merged(types, w.exec()));
    }
    for (number_type& type : types) {
      type = touches.does == role::arithmetic || touches.produces ? computed(touches, type) : type;
    }
  }
  set_results(w, types);
}

}  // namespace warp::detail::run
