// Statements, calls and launches.
#include <algorithm>
#include <utility>

#include "scan/analysis/walker.h"

namespace warp::detail::scan {
namespace {

/// Past these, host code is not followed into a call. The callee is then walked on its own.
constexpr int max_host_steps = 300'000;
constexpr int max_helper_depth = 6;

const node& without_wrappers(const node& step) {
  const node* inner = &step;
  while (inner->is == form::convert ||
         (inner->is == form::arithmetic && inner->parts[0]->is == form::assign)) {  // i++
    inner = inner->parts[0];
  }
  return *inner;
}

}  // namespace

void walker::run(const function& root, const launch* launched) {
  launched_ = launched;
  caller_ = root.defined;
  if (root.launch_bound != nullptr) {
    out_.launch_bound = walk(*root.launch_bound);
  }
  std::vector<value> arguments;
  if (launched != nullptr) {
    // Other arguments may be examples, as in a test, and must not rule out a branch.
    for (const value& given : launched->arguments) {
      const std::int64_t number = given.from.disputed == nullptr ? given.number().value_or(0) : 0;
      const value fixed{
          .known = is_width(number) && !given.from.by_width ? out_.terms.number(number) : nullptr};
      arguments.push_back(given.from.by_width && number == out_.lanes ? real_width() : fixed);
    }
  }
  const value result = enter(root, arguments);
  if (root.is_exported) {
    note_lasting_dispute(result.from, "a result for other files");
  }
}

value walker::walk(const node& step) {
  if (++steps_ > max_kernel_steps && host_ == nullptr) {
    throw too_large();
  }
  value result = walk_form(step);
  if (step.names_width && result.from.disputed == nullptr) {
    if (result.known == nullptr && !result.is_computed && step.type.bits > 1) {
      return real_width();
    }
    result.from.by_width |= result.number() == wide_wave && out_.lanes == wide_wave;
  }
  return result;
}

value walker::walk_form(const node& step) {
  value result;
  switch (step.is) {
    case form::constant:
      return walk_constant(step);
    case form::width:
      return real_width();
    case form::block_limit:
      return {.known = host_ == nullptr ? nullptr : out_.terms.number(host_->max_block_threads)};
    case form::thread_index:
    case form::lane_index:
    case form::block_size:
    case form::block_index:
    case form::grid_size:
      return walk_thread(step);
    case form::variable:
    case form::member:
    case form::element:
      return load(address_of(step), step);
    case form::offset:
      result = walk(*step.parts[0]);
      return moved(result, walk(*step.parts[1]));
    case form::address:
      return walk_address(step);
    case form::convert:
      return walk_conversion(step);
    case form::arithmetic:
      return walk_arithmetic(step);
    case form::find_bit:
      result = walk(*step.parts[0]);
      return {.from = result.from, .lane_in = result.mask};
    case form::choose:
      return walk_choice(step);
    case form::assign:
      result = walk(*step.parts[1]);
      result.from.by_width |= is_chosen_by_width_ && (host_ != nullptr || result.number());
      store(address_of(*step.parts[0]), result, step);
      return result;
    case form::declare:
      if (!step.parts.empty()) {
        result = walk(*step.parts[0]);
      }
      if (host_ != nullptr && host_->disputed.contains(&step)) {
        result.from.disputed = &step;
      }
      // A later call may find a static variable changed.
      set(static_cast<int>(step.number),
          code_.variables[step.number].is_lasting && !result.from.by_width ? result.blurred()
                                                                           : result);
      return {};
    case form::aggregate:
      for (const node* part : step.parts) {
        result = result.with_member(part->name, walk(*part));
      }
      return result;
    case form::any_of:
      for (const node* part : step.parts) {
        result = part == step.parts[0] ? walk(*part) : join({}, result, walk(*part));
      }
      return result;
    case form::function:
      return walk_function(step);
    case form::call:
      return walk_call(step);
    case form::launch:
      walk_launch(step);
      return {};
    case form::wave:
      return walk_wave(step);
    case form::field:
    case form::sequence:
      for (auto part = step.parts.begin(); part != step.parts.end() && flow_ == flow::goes_on;) {
        result = walk(**part++);
      }
      return result;
    case form::loop:
      walk_loop(step);
      return {};
    case form::scope:
      walk_scope(*step.parts[0]);
      return {};
    case form::skip:
      skipped_.is_taken = true;
      flow_ = flow::skips;
      return {};
    case form::leave: {
      result = walk(*step.parts[0]);
      result.from.by_width |= is_chosen_by_width_ && (host_ != nullptr || result.number());
      value condition;
      for (const guard* each = guard_; each != entry_guard_; each = each->outer) {
        condition.from.add(each->from);
      }
      left_.result = left_.result ? join(condition, *left_.result, result) : result;
      left_.is_taken = true;
      flow_ = flow::leaves;
      return {};
    }
    case form::stop:
      flow_ = flow::stops;
      return {};
    case form::unknown:
      for (const node* part : step.parts) {
        result.from.add(walk(*part).blurred().from);
      }
      return result;
  }
  return result;
}

void walker::push_guard(const value& condition, bool holds, bool is_loop) {
  guard_ = &out_.guards.emplace_back(guard{.condition = condition.known,
                                           .holds = holds,
                                           .from = condition.from,
                                           .is_loop = is_loop,
                                           .outer = guard_});
}

walker::arm walker::walk_arm(const node& body, const value& condition, bool holds) {
  changes before;
  changes* const outer = std::exchange(before_arm_, &before);
  const guard* const outer_guard = guard_;
  push_guard(condition, holds);
  value result = walk(body);
  if (body.is != form::assign && body.is != form::sequence && body.is != form::call) {
    keep_under_guard(result, guard_, body);  // An arm of `?:`.
  }
  for (auto& [variable, held] : before) {
    std::swap(held, variables_[variable]);
  }
  before_arm_ = outer;
  return {.result = result,
          .written = std::move(before),
          .end = std::exchange(flow_, flow::goes_on),
          .last_guard = std::exchange(guard_, outer_guard)};
}

value walker::walk_choice(const node& choice) {
  value condition = walk(*choice.parts[0]);
  if (condition.from.disputed != nullptr) {
    condition.known = nullptr;  // The device may have taken the other arm.
  }
  if (const std::optional<std::int64_t> known = condition.number()) {
    const bool outer = is_chosen_by_width_;
    is_chosen_by_width_ |= condition.from.by_width;
    value result = walk(*choice.parts[*known != 0 ? 1 : 2]);
    is_chosen_by_width_ = outer;
    result.from.by_width |= condition.from.by_width;
    return result;
  }

  arm yes = walk_arm(*choice.parts[1], condition, true);
  arm no = walk_arm(*choice.parts[2], condition, false);
  if (yes.end == flow::goes_on && no.end == flow::goes_on) {
    for (const auto& [variable, held] : no.written) {
      yes.written.try_emplace(variable, variables_[variable]);
    }
    for (const auto& [variable, held] : yes.written) {
      const auto other = no.written.find(variable);
      set(variable,
          join(condition, held, other == no.written.end() ? variables_[variable] : other->second));
    }
    return join(condition, yes.result, no.result);
  }

  // The arm that gets further is the one to go on with.
  const bool holds = yes.end <= no.end;
  const arm& kept = holds ? yes : no;
  const arm& ended = holds ? no : yes;
  if (ended.end != flow::stops) {
    set_aside(ended.end == flow::skips ? skipped_ : left_, ended.written);
  }
  for (const auto& [variable, held] : kept.written) {
    set(variable, held);
  }
  std::vector<guard> passed;
  for (const guard* each = kept.last_guard; each != guard_; each = each->outer) {
    passed.push_back(*each);
  }
  for (guard& each : passed) {
    each.is_left_over = true;
    each.outer = guard_;
    guard_ = &out_.guards.emplace_back(each);
  }
  flow_ = kept.end;
  return kept.result;
}

void walker::set_aside(exits& pending, const changes& written) {
  for (const auto& [variable, held] : written) {
    const auto [entry, is_new] = pending.written.try_emplace(variable, held);
    if (!is_new) {
      entry->second = join({}, entry->second, held);
    }
  }
}

void walker::take_up(const exits& pending) {
  for (const auto& [variable, held] : pending.written) {
    set(variable, join({}, variables_[variable], held));
  }
}

void walker::walk_scope(const node& body) {
  exits outer = std::exchange(skipped_, {});
  const guard* const outer_guard = guard_;
  walk(body);
  if (skipped_.is_taken) {
    take_up(skipped_);
    flow_ = flow::goes_on;
    guard_ = outer_guard;
  }
  skipped_ = std::move(outer);
}

/// If `step` is such as `i += 2`, makes `i` a counter.
void walker::start_counter(const node& step, const node& loop, std::vector<int>& counters) {
  const node& assignment = without_wrappers(step);
  if (assignment.is != form::assign || assignment.parts[0]->is != form::variable) {
    return;
  }
  const auto variable = static_cast<int>(assignment.parts[0]->number);
  const node& next = without_wrappers(*assignment.parts[1]);
  const value first = variables_[variable];
  counters.push_back(variable);
  set(variable, first.blurred());
  if (next.is != form::arithmetic || without_wrappers(*next.parts[0]).is != form::variable ||
      without_wrappers(*next.parts[0]).number != variable) {
    return;
  }
  const value by = walk(*next.parts[1]);
  value counter = first;
  counter.known = out_.terms.counter(first.known, next.computes, by.known);
  counter.from.add(by.from);
  set(variable, counter);
  if (next.computes == operation::add && counter.known != nullptr && host_ == nullptr) {
    out_.strides.push_back({.at = site_of(loop),
                            .under = guard_,
                            .counter = counter.known,
                            .start = first,
                            .step = by});
  }
}

/// The body is walked once, with counters that stand for every round.
void walker::walk_loop(const node& loop) {
  const node& body = *loop.parts[1];
  std::vector<const node*> steps{loop.parts[2]};
  if (loop.parts[2]->is == form::sequence) {
    steps = loop.parts[2]->parts;
  }
  std::vector<int> changed = loop.changes;
  if (steps.empty() && body.is == form::sequence && !body.parts.empty()) {
    const node& last = without_wrappers(*body.parts.back());
    if (last.is == form::assign && last.parts[0]->is == form::variable &&
        std::ranges::count(changed, last.parts[0]->number) == 1) {
      std::erase(changed, last.parts[0]->number);
      steps = {&last};
    }
  }
  for (const int variable : changed) {
    // Pointers and fields stay, since a loop seldom turns them into something else.
    value held = variables_[variable];
    held.known = nullptr;
    held.points.index = nullptr;
    set(variable, held.fields != nullptr ? held.blurred() : held);
  }
  std::vector<int> counters;
  for (const node* step : steps) {
    start_counter(*step, loop, counters);
  }

  const value condition = walk(*loop.parts[0]);
  for (const int variable : counters) {
    value counter = variables_[variable];
    counter.from.by_width |= condition.from.by_width;
    counter.from.origin =
        counter.from.origin != nullptr ? counter.from.origin : condition.from.origin;
    set(variable, counter);
  }
  const bool never_starts =
      condition.known != nullptr && !condition.known->reads_thread &&
      !condition.known->reads_block_index && !condition.known->reads_block_size &&
      !condition.known->has_many_counters && evaluate(condition.known, out_.block, {}) == 0 &&
      (condition.number() || std::ranges::any_of(counters, [&](int variable) {
         return variables_[variable].known == condition.known->counter;
       }));
  if (!never_starts) {
    const guard* const outer = guard_;
    push_guard(condition, true, true);
    walk_scope(body);
    guard_ = outer;
    flow_ = flow::goes_on;
  }
  changed.insert(changed.end(), counters.begin(), counters.end());
  for (const int variable : changed) {
    value held = variables_[variable];
    held.known = nullptr;
    held.from.disputed =
        held.from.disputed != nullptr ? held.from.disputed : condition.from.disputed;
    set(variable, held);
  }
}

void walker::note_dispute(const influences& from, const node& use, const std::string& purpose) {
  if (from.disputed != nullptr) {
    out_.disputed_uses.push_back({.read = from.disputed, .at = site_of(use), .purpose = purpose});
  }
}

/// The walk cannot follow it further, so only a width is reason enough.
void walker::note_lasting_dispute(const influences& from, const std::string& purpose) {
  if (from.disputed != nullptr && from.disputed->is == form::constant &&
      is_width(from.disputed->number)) {
    note_dispute(from, *from.disputed, purpose);
  }
}

void walker::note_host_constant(const influences& from, const node& use) {
  if (from.origin != nullptr && !is_chosen_by_chip()) {
    out_.constants.try_emplace(from.origin, constant_use{.at = site_of(use)});
  }
}

bool walker::is_chosen_by_chip() const {
  for (const guard* each = guard_; each != nullptr; each = each->outer) {
    if (each->from.by_chip) {
      return true;
    }
  }
  return false;
}

value walker::walk_function(const node& reference) {
  if (host_ != nullptr && reference.callee->is_kernel) {
    out_.reached.insert(reference.callee);
  }
  for (const node* argument : reference.parts) {
    const value given = walk(*argument);
    if (host_ != nullptr && host_->launchers.contains(reference.callee) && guard_ == nullptr) {
      note_host_constant(given.from, reference);
    }
  }
  if (host_ != nullptr && host_->disputed.contains(&reference)) {
    value arguments;
    for (const node* argument : reference.parts) {
      arguments.from.add(walk(*argument).from);
    }
    arguments.from.add({.disputed = &reference});
    if (host_->launchers.contains(reference.callee)) {
      note_dispute(arguments.from, reference, "a kernel's template argument");
    }
    return {.from = arguments.from, .callee = reference.callee};
  }
  return {.callee = reference.callee};
}

bool walker::should_enter(const function& callee) const {
  if (callee.body == nullptr || std::ranges::count(stack_, &callee) != 0) {
    return false;
  }
  if (host_ == nullptr) {
    return stack_.size() < max_call_depth ? true : throw too_large();
  }
  const auto is_helper = [&](const function* each) { return !host_->launchers.contains(each); };
  return steps_ < max_host_steps && stack_.size() < max_call_depth &&
         (!is_helper(&callee) || std::ranges::count_if(stack_, is_helper) < max_helper_depth);
}

value walker::walk_call(const node& call) {
  const value called = walk(*call.parts[0]);
  std::vector<value> arguments;
  for (std::size_t index = 1; index < call.parts.size(); ++index) {
    arguments.push_back(walk(*call.parts[index]));
  }
  if (called.callee == nullptr || !should_enter(*called.callee)) {
    return call_unseen(call, arguments);
  }
  const site outer = std::exchange(caller_, site_of(call));
  value result = enter(*called.callee, arguments);
  caller_ = outer;
  result.from.add(called.from);
  return result;
}

value walker::enter(const function& callee, const std::vector<value>& arguments) {
  out_.reached.insert(&callee);
  for (std::size_t index = 0; index < callee.parameters.size(); ++index) {
    set(callee.parameters[index], index < arguments.size() ? arguments[index] : value());
  }
  stack_.push_back(&callee);
  exits outer = std::exchange(left_, {});
  const guard* const outer_entry = std::exchange(entry_guard_, guard_);
  const bool was_chosen = std::exchange(is_chosen_by_width_, false);

  walk(*callee.body);
  take_up(left_);
  value result = left_.result.value_or(value());
  if (flow_ != flow::stops || left_.is_taken) {
    flow_ = flow::goes_on;
  }

  is_chosen_by_width_ = was_chosen;
  guard_ = std::exchange(entry_guard_, outer_entry);
  left_ = std::move(outer);
  stack_.pop_back();
  return result;
}

value walker::call_unseen(const node& call, const std::vector<value>& arguments) {
  value inputs;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const value& given = arguments[index];
    const node& passed = *call.parts[index + 1];
    const int variable = given.points.variable;
    if (is_shared(given)) {
      out_.escaped.insert(variable);
    } else if (variable >= 0) {
      inputs.from.add(load(given, call).blurred().from);
    }
    if (!passed.is_writable) {
      inputs.from.add(given.blurred().from);
    }
    if (passed.is_size) {
      note_dispute(given.blurred().from, call, "a size for " + std::string(call.name));
    }
  }
  value result = inputs;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (call.parts[index + 1]->is_writable) {
      store(arguments[index], inputs, call);
      if (arguments[index].points.variable < 0 || is_shared(arguments[index])) {
        result.from.exchanged = nullptr;  // An atomic returns what was there before.
        result.from.by_data = true;
      }
    }
  }
  return result;
}

void walker::walk_launch(const node& launched) {
  constexpr std::size_t first_argument = 5;  // After the shared memory's size and the stream.
  std::vector<value> parts;
  for (const node* part : launched.parts) {
    parts.push_back(walk(*part));
    note_dispute(parts.back().blurred().from, launched, "a launch");
  }
  parts.resize(std::max(parts.size(), first_argument));
  launch made{.at = site_of(launched),
              .kernel = parts[0].callee,
              .grid = parts[1],
              .block = parts[2],
              .shared_bytes = parts[3],
              .arguments = {parts.begin() + first_argument, parts.end()},
              .is_conditional = guard_ != nullptr,
              .is_by_chip = is_chosen_by_chip()};
  for (const guard* each = guard_; each != nullptr; each = each->outer) {
    if (!each->is_left_over) {
      note_dispute(each->from, launched, "the choice of a launch");
    }
  }
  note_host_constant(made.grid.blurred().from, launched);
  note_host_constant(made.block.blurred().from, launched);
  out_.launches.push_back(std::move(made));
}

}  // namespace warp::detail::scan
