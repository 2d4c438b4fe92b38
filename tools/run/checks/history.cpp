#include "run/checks/history.h"

#include <algorithm>
#include <utility>

#include "run/machine/lanes.h"

namespace warp::detail::run {
namespace {

using role = footprint::role;
using state = history::state;

bool reads_exec(const footprint& touches) {
  return std::ranges::any_of(touches.operands, [](const footprint::registers& range) {
    return !range.is_vector && !range.is_result && range.first == slot::exec;
  });
}

bool shift_wraps(const wave& w, const row& count) {
  const auto counts_itself = [&](long lane) { return count[lane] % max_lanes == lane; };
  return w.lanes == max_lanes && w.exec() >> 32 != 0 &&
         lanes_where(w.lanes, counts_itself) == w.all_lanes;
}

bool active_lanes_differ(const wave& w, const row& values) {
  const u32 first = values[std::countr_zero(w.exec()) % max_lanes];
  return (lanes_where(w.lanes, [&](long lane) { return values[lane] != first; }) & w.exec()) != 0;
}

}  // namespace

void history::merge(const history& other) {
  last_site = std::max(last_site, other.last_site);
  steered_by = std::max(steered_by, other.steered_by);
  const history& low = other.reached < reached ? other : *this;
  const history& high = other.reached < reached ? *this : other;
  if (low.reached == state::wrapped_shift && high.reached == state::vote) {
    site = low.site;
    reached = state::shifted_vote;
  } else if (other.reached > reached) {
    site = other.site;
    reached = other.reached;
  }
}

const history& wave_history::at(const footprint::registers& range, int offset) const {
  return range.is_vector ? vectors_.at(range.first + offset) : scalars_.at(range.first + offset);
}

history wave_history::of_sources(const wave& w, bool selectors) const {
  history all;
  for (const footprint::registers& range : w.current->touches.operands) {
    for (int offset = 0; offset < range.count && !range.is_result && range.is_selector == selectors;
         ++offset) {
      all.merge(at(range, offset));
    }
  }
  return all;
}

void wave_history::set_results(const wave& w, const history& value) {
  for (const footprint::registers& range : w.current->touches.operands) {
    for (int offset = 0; offset < range.count && range.is_result; ++offset) {
      history& result =
          range.is_vector ? vectors_.at(range.first + offset) : scalars_.at(range.first + offset);
      const bool is_carry = !range.is_vector && &range != w.current->touches.operands.data();
      const bool is_exec = !range.is_vector && range.first == slot::exec;
      history merged = is_carry || is_exec ? history{} : value;
      if (range.is_vector && w.exec() != w.all_lanes && merged.reached == state::none &&
          result.reached >= state::crossed && w.current->touches.does == role::move) {
        merged.merge(result);  // The inactive lanes keep theirs.
      }
      result = merged;
    }
  }
}

/// The compiler also tests a whole mask when it knows that the lanes agree, and that is no vote.
u32 wave_history::lead_of_mask(const wave& w, int first) const {
  const history& mask = scalars_.at(first);
  const lane_mask ayes = w.read_mask(first) & w.exec();
  const bool is_split = ayes != 0 && ayes != w.exec();
  const bool decides = mask.reached > state::vote || (mask.reached == state::vote && is_split);
  return decides ? mask.site : mask.steered_by;
}

u32 wave_history::lead_of_condition(const wave& w, const history& sources) const {
  if (w.current->touches.does == role::comparison) {
    return sources.lead();
  }
  u32 lead = 0;
  for (const footprint::registers& range : w.current->touches.operands) {
    lead = range.is_result || range.is_vector ? lead : std::max(lead, lead_of_mask(w, range.first));
  }
  return lead;
}

void wave_history::follow_control(const wave& w, const history& sources) {
  const footprint& touches = w.current->touches;
  u32 lead = 0;
  if (touches.does == role::jump && touches.reads_scc) {
    lead = scalars_[slot::scc].steered_by;
  } else if (touches.does == role::jump && touches.scalars[slot::vcc]) {
    lead = lead_of_mask(w, slot::vcc);
  } else if (touches.writes_exec) {
    lead = touches.does == role::comparison ? sources.lead() : sources.steered_by;
  }
  branched_on = lead != 0 ? lead : branched_on;
  if (touches.writes_scc) {
    scalars_[slot::scc] = {.steered_by = lead_of_condition(w, sources)};
  }
}

void wave_history::follow(const wave& w, const site_finder& site_here) {
  const footprint& touches = w.current->touches;
  history value = of_sources(w, false);
  if (touches.accumulates) {
    value.merge(at(touches.operands.front(), 0));
  } else if (touches.does == role::fresh) {
    value = {.steered_by = value.lead()};  // A scalar load's sources are its address.
  }
  if (value.reached < state::active_lanes && reads_exec(touches)) {
    value.merge({.site = site_here(w), .reached = state::active_lanes});
  }
  value.merge({.steered_by = of_sources(w, true).steered_by});
  value.merge({.steered_by = touches.reads_scc ? scalars_[slot::scc].steered_by : 0});
  follow_control(w, value);

  if (touches.does == role::cross_lane) {
    const u32 here = site_here(w);
    value.merge({.site = here, .last_site = here, .reached = state::crossed});
  } else if (touches.does == role::comparison && touches.scalars[slot::exec]) {
    const u32 here = site_here(w);
    value = {.site = here, .last_site = here, .steered_by = value.lead(), .reached = state::vote};
  } else if (touches.counts_lanes_below && value.reached == state::active_lanes) {
    value = {};  // The compiler picks one lane for an atomic operation in this way.
  } else if (touches.reads_first_lane &&
             active_lanes_differ(w, w.v[touches.operands.back().first])) {
    value.merge({.steered_by = site_here(w)});
  } else if (touches.shift_count && shift_wraps(w, w.v[*touches.shift_count])) {
    value.merge({.site = site_here(w), .reached = state::wrapped_shift});
  }
  set_results(w, value);
}

}  // namespace warp::detail::run
