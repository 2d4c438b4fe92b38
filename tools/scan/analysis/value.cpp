#include "scan/analysis/value.h"

#include <algorithm>

#include "scan/analysis/trace.h"

namespace warp::detail::scan {

void cuts::add(const cut* group) {
  if (group != nullptr && of(group->period) == nullptr) {
    by_period_.at(group->period / wide_wave) = group;
  }
}

void cuts::add(const cuts& others) {
  for (const cut* group : others.by_period_) {
    add(group);
  }
}

void influences::add(const influences& others) {
  if (others.by_data) {
    data_only_if = !by_data || data_only_if == others.data_only_if ? others.data_only_if : nullptr;
  }
  by_data |= others.by_data;
  by_width |= others.by_width;
  by_chip |= others.by_chip;
  by_partial_results |= others.by_partial_results;
  disputed = disputed != nullptr ? disputed : others.disputed;
  multiplied = multiplied != nullptr ? multiplied : others.multiplied;
  origin = origin != nullptr ? origin : others.origin;
  if (exchanged == nullptr ||
      (others.exchanged != nullptr && others.exchanged->order > exchanged->order)) {
    exchanged = others.exchanged;
  }
  lanes.add(others.lanes);
  groups.add(others.groups);
}

const cut* influences::cut_by(int period) const {
  return groups.of(period) != nullptr ? groups.of(period) : lanes.of(period);
}

value value::member(std::string_view name) const {
  if (fields != nullptr) {
    if (const auto found = std::ranges::find(*fields, name, &field::name); found != fields->end()) {
      return found->held;
    }
  }
  return {.from = from};
}

value value::with_member(std::string_view name, value held) const {
  auto changed = std::make_shared<std::vector<field>>();
  if (fields != nullptr) {
    std::ranges::copy_if(*fields, std::back_inserter(*changed),
                         [&](const field& old) { return old.name != name; });
  }
  changed->push_back({.name = name, .held = std::move(held)});
  return {.from = from, .fields = std::move(changed)};
}

value value::blurred() const {
  value whole{.from = from};
  if (fields != nullptr) {
    for (const field& part : *fields) {
      whole.from.add(part.held.blurred().from);
    }
  }
  return whole;
}

}  // namespace warp::detail::scan
