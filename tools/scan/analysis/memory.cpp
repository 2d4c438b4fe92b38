// Variables, their fields and shared memory.
#include <algorithm>

#include "scan/analysis/walker.h"

namespace warp::detail::scan {
namespace {

value read_path(const value& whole, const field_path* path) {
  return path == nullptr ? whole : read_path(whole, path->outer).member(path->name);
}

value with_path(const value& whole, const field_path* path, value held) {
  return path == nullptr
             ? held
             : with_path(whole, path->outer,
                         read_path(whole, path->outer).with_member(path->name, std::move(held)));
}

}  // namespace

void walker::set(int variable, value held) {
  value& place = variables_[variable];
  if (before_arm_ != nullptr) {
    before_arm_->try_emplace(variable, place);
  }
  place = std::move(held);
}

value walker::moved(value pointer, const value& by) {
  pointer.points.index = out_.terms.arithmetic(operation::add, {}, pointer.points.index, by.known);
  pointer.from.add(by.from);
  return pointer;
}

value walker::address_of(const node& object) {
  if (object.is == form::variable) {
    return {.points = {.variable = static_cast<int>(object.number)}};
  }
  if (object.is == form::member) {
    value address = address_of(*object.parts[0]);
    if (object.parts[0]->is == form::element) {
      note_access(address, object, false, false);
    }
    address.points.path =
        &out_.paths.emplace_back(field_path{.name = object.name, .outer = address.points.path});
    return address;
  }
  if (object.is == form::element) {
    value pointer = walk(*object.parts[0]);
    if (object.parts.size() > 1) {
      pointer = moved(pointer, walk(*object.parts[1]));
    }
    return pointer;
  }
  if (object.is == form::assign) {
    walk(object);
    return object.parts[0]->is == form::variable ? address_of(*object.parts[0]) : value();
  }
  // A temporary. Its variable is one that the program does not have.
  const int temporary = static_cast<int>(code_.variables.size()) + steps_;
  set(temporary, walk(object));
  return {.points = {.variable = temporary}};
}

value walker::walk_address(const node& step) {
  const node& object = *step.parts[0];
  value result = address_of(object);
  result.from.by_chip |= object.name == "gcnArchName";
  if (object.is == form::element) {
    note_access(result, step, false, false);
  }
  if (step.number == 0) {
    return result;
  }
  target& array = result.points;
  array.length = std::max<std::int64_t>(step.number, 0);
  array.bytes = 0;
  if (is_shared(result) && step.number < 0 && launched_ != nullptr &&
      launched_->shared_bytes.from.disputed == nullptr) {
    array.bytes = launched_->shared_bytes.number().value_or(0);
    array.length = array.bytes / std::max(code_.variables[array.variable].element_bytes, 1);
  }
  array.index = out_.terms.number(0);
  array.is_element = true;
  ++array.dimension;
  result.from.by_width = false;
  return result;
}

bool walker::is_shared(const value& address) const {
  const auto index = static_cast<std::size_t>(address.points.variable);
  return index < code_.variables.size() && code_.variables[index].is_shared;
}

void walker::note_access(const value& address, const node& at, bool is_read, bool is_write) {
  const bool is_named = static_cast<std::size_t>(address.points.variable) < code_.variables.size();
  if (is_shared(address) ||
      (host_ == nullptr && is_named && address.points.length != 0 && address.from.by_width)) {
    out_.array_accesses.push_back({.at = site_of(at),
                                   .under = guard_,
                                   .place = address.points,
                                   .from = address.from,
                                   .is_write = is_write,
                                   .is_read = is_read});
  }
}

value walker::load(const value& address, const node& at) {
  const int variable = address.points.variable;
  note_access(address, at, true, false);
  if (variable >= 0 && !is_shared(address)) {
    return read_path(variables_[variable], address.points.path);
  }
  return {.from = {.by_data = true,
                   .by_chip = address.from.by_chip,
                   .by_partial_results = partial_results_.contains(variable),
                   .lanes = address.from.lanes,
                   .groups = address.from.groups}};
}

void walker::store(const value& address, value stored, const node& at) {
  const int variable = address.points.variable;
  note_access(address, at, false, true);
  const bool is_global = static_cast<std::size_t>(variable) < code_.variables.size() &&
                         code_.variables[variable].is_lasting;
  if (at.is == form::assign && (is_global || (variable < 0 && address.points.path != nullptr))) {
    note_lasting_dispute(stored.from, "a variable that outlives the function");
  }
  if (variable >= 0 && !is_shared(address)) {
    keep_under_guard(stored, guard_, at);
    const value& whole = variables_[variable];
    if (address.points.is_element) {
      stored = join({}, read_path(whole, address.points.path), stored);
    }
    set(variable, with_path(whole, address.points.path, std::move(stored)));
    return;
  }
  if (is_shared(stored)) {
    out_.escaped.insert(stored.points.variable);
  }
  const influences result = stored.blurred().from;
  if (result.exchanged != nullptr) {
    out_.result_uses.push_back({.at = site_of(at),
                                .under = guard_,
                                .result = result,
                                .address = address.from,
                                .is_in_memory = true});
  }
  if (variable >= 0 && (result.exchanged != nullptr || !leaders_of(guard_).empty())) {
    partial_results_.insert(variable);
  }
}

value walker::join(const value& condition, const value& yes, const value& no) {
  // In `ok ? properties.warpSize : 0`, the width is the arm that matters.
  if (host_ != nullptr && !condition.from.by_width && condition.from.disputed == nullptr &&
      yes.from.by_width != no.from.by_width) {
    value kept = yes.from.by_width ? yes : no;
    if (kept.number()) {
      kept.from.add((yes.from.by_width ? no : yes).from);
      return kept;
    }
  }
  value result = yes;
  result.known = out_.terms.select(condition.known, yes.known, no.known);
  result.from.add(no.from);
  if (!result.number()) {
    influences chosen = condition.from;
    chosen.exchanged = nullptr;
    chosen.origin = nullptr;
    chosen.by_data = false;
    chosen.by_width &= host_ != nullptr || result.known != nullptr;
    result.from.add(chosen);
  }
  if (yes.from.by_data != no.from.by_data && condition.known != nullptr &&
      condition.known->reads_thread) {
    result.from.data_only_if =
        &out_.guards.emplace_back(guard{.condition = condition.known, .holds = yes.from.by_data});
  }
  const auto is_either_width = [](const value& side) {
    return is_width(side.number().value_or(0));
  };
  result.is_computed = (yes.is_computed || no.is_computed || yes.number() || no.number()) &&
                       !(is_either_width(yes) && is_either_width(no));
  result.counts_threads &= no.counts_threads;
  result.mask = yes.mask != nullptr ? yes.mask : no.mask;
  result.has_spare_bits |= no.has_spare_bits;
  result.lane_in = yes.lane_in != nullptr ? yes.lane_in : no.lane_in;
  result.scale = yes.scale == no.scale ? yes.scale : 0;
  result.callee = yes.callee == no.callee ? yes.callee : nullptr;
  if (yes.points.variable != no.points.variable) {
    for (const value* pointer : {&yes, &no}) {
      if (is_shared(*pointer)) {
        out_.escaped.insert(pointer->points.variable);
      }
    }
    result.points = {};
  } else if (yes.points.index != no.points.index) {
    result.points.index = nullptr;
  }
  if (yes.fields != no.fields) {
    auto fields = std::make_shared<std::vector<field>>();
    for (const value* side : {&yes, &no}) {
      for (const field& part : side->fields != nullptr ? *side->fields : std::vector<field>()) {
        if (std::ranges::count(*fields, part.name, &field::name) == 0) {
          fields->push_back({.name = part.name,
                             .held = join(condition, yes.member(part.name), no.member(part.name))});
        }
      }
    }
    result.fields = std::move(fields);
  }
  return result;
}

}  // namespace warp::detail::scan
