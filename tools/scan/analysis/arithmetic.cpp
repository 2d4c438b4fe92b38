// Constants, thread indices, and the arithmetic that deals threads out in groups.
#include <utility>

#include "scan/analysis/walker.h"

namespace warp::detail::scan {
namespace {

bool is_bitwise(operation what) {
  return what == operation::bit_and || what == operation::bit_or || what == operation::bit_xor;
}

/// What a problem's size has been multiplied by, or 0 if that is unclear.
double scale_of(operation what, const value& left, const value& right) {
  const auto first = static_cast<double>(left.number().value_or(0));
  const auto second = static_cast<double>(right.number().value_or(0));
  switch (what) {
    case operation::add:
    case operation::subtract:
    case operation::maximum:
      if (right.number() && (!left.number() || first >= second)) {
        return left.scale;
      }
      return left.number() ? right.scale : 0;
    case operation::multiply:
      if (right.number() && (!left.number() || second == narrow_wave)) {
        return left.scale * second;
      }
      return !right.number() || first == narrow_wave ? right.scale * first : 0;
    case operation::divide:
      return second > 0 ? left.scale / second : 0;
    case operation::shift_right:
      return second > 0 && second < narrow_wave ? left.scale / (1U << static_cast<int>(second)) : 0;
    default:
      return 0;
  }
}

bool is_of_interest(const value& operand) {
  const formula* known = without_conversions(operand.known);
  return operand.mask != nullptr || operand.lane_in != nullptr || operand.from.by_width ||
         (known != nullptr && (known->lane_of != nullptr || known->reads_block_index));
}

}  // namespace

value walker::real_width() {
  out_.reads_width = true;
  return {.known = out_.terms.number(out_.lanes), .from = {.by_width = true}};
}

/// A WARP_SIZE of 32 may well mean groups of 32 on every target. One of 64 means the wave.
bool walker::follows_target(const named_constant& constant) const {
  if (constant.number != out_.lanes || constant.hint == name_hint::something_else) {
    return false;
  }
  return (constant.choice >= chosen_by::target && host_ == nullptr) ||
         (out_.lanes == wide_wave &&
          (constant.hint == name_hint::wave_size ||
           (constant.hint == name_hint::width && constant.choice != chosen_by::nothing)));
}

value walker::walk_constant(const node& constant) {
  value result{.known = out_.terms.number(constant.number)};
  if (host_ != nullptr && host_->disputed.contains(&constant)) {
    result.from.disputed = &constant;
  } else if (constant.origin != nullptr && is_width(constant.origin->number)) {
    result.from.origin = constant.origin;
    result.from.by_width = follows_target(*constant.origin);
    if (host_ == nullptr) {
      out_.reads_width |= result.from.by_width;
      out_.constants.try_emplace(constant.origin, constant_use{.at = site_of(constant)});
    }
  }
  return result;
}

void walker::make_lane(value& position, const cut& group) {
  position.known = out_.terms.as_lane(position.known, group);
  position.from.lanes.add(&group);
  position.counts_threads = true;
}

value walker::walk_thread(const node& index) {
  const auto axis = static_cast<std::size_t>(index.number);
  if (host_ != nullptr || axis > flat_axis) {
    return {};
  }
  if (index.is == form::grid_size) {
    out_.reads_grid_size = true;
    return {.known = out_.terms.leaf(term::grid_size, index.number)};
  }
  if (index.is == form::block_index) {
    return {.known = out_.terms.leaf(term::block_index, index.number)};
  }
  if (index.is == form::lane_index) {
    value lane = real_width();
    lane.known = out_.terms.arithmetic(operation::remainder, {},
                                       out_.terms.leaf(term::thread, flat_axis), lane.known);
    make_lane(lane, out_.groups.emplace_back(
                        cut{.at = site_of(index), .period = out_.lanes, .by_width = true}));
    return lane;
  }
  const auto launched_size = [&](std::size_t along) {
    return launched_ == nullptr ? value() : launched_->block.member(axis_names.at(along));
  };
  if (index.is == form::block_size) {
    return {.known = out_.block.is_known ? out_.terms.number(out_.block.size.at(axis))
                                         : out_.terms.leaf(term::block_size, index.number),
            .from = {.by_width = launched_size(axis).from.by_width}};
  }

  value thread{.known = out_.terms.leaf(term::thread, index.number),
               .counts_threads = axis == 0 || axis == flat_axis};
  const value row = launched_size(0);
  if (out_.block.is_known && is_width(out_.block.size[0]) && axis < 2) {
    if (block_cut_ == nullptr) {
      block_cut_ = &out_.groups.emplace_back(cut{.at = launched_->at,
                                                 .period = out_.block.size[0],
                                                 .by_width = row.from.by_width,
                                                 .by_launch = true,
                                                 .origin = row.from.origin});
    }
    if (axis == 0) {
      make_lane(thread, *block_cut_);
      thread.from.by_width = row.from.by_width;
    } else {
      thread.from.groups.add(block_cut_);
    }
  }
  return thread;
}

void walker::find_cut(const node& step, const value& left, const value& right, value& result) {
  const operation what = step.computes;
  if (what == operation::subtract && left.counts_threads && right.known != nullptr) {
    for (const int period : {narrow_wave, wide_wave}) {  // thread - group * period
      const cut* group = right.from.groups.of(period);
      if (group != nullptr && evaluate(result.known, out_.block, {.thread = period + 1}) == 1) {
        result.from.groups = left.from.groups;
        make_lane(result, *group);
      }
    }
    return;
  }
  const bool is_swapped = what == operation::bit_and && right.counts_threads;
  const value& threads = is_swapped ? right : left;
  const value& by = is_swapped ? left : right;
  const std::int64_t number = by.number().value_or(0);
  const auto low_bits = static_cast<std::uint32_t>(number);
  std::int64_t period = 0;
  bool is_lane = what == operation::remainder;
  if (what == operation::remainder || what == operation::divide) {
    period = number;
  } else if (what == operation::shift_right && number > 0 && number < narrow_wave) {
    period = std::int64_t{1} << number;
  } else if (what == operation::bit_and) {
    is_lane = is_width(low_bits + 1);
    period = is_lane ? low_bits + 1 : -low_bits;
  }
  if (!threads.counts_threads || !is_width(period)) {
    return;
  }
  const cut* wider = threads.from.lanes.of(wide_wave);
  const cut& group = out_.groups.emplace_back(
      cut{.at = site_of(step),
          .period = static_cast<int>(period),
          .by_width = by.from.by_width,
          .is_subdivision = period == narrow_wave && wider != nullptr && !wider->by_launch,
          .origin = by.from.origin});
  if (by.from.origin != nullptr) {
    out_.constants[by.from.origin].deals_out_threads = true;
  }
  // The block's own rows say nothing about an index that is dealt out anew.
  result.from.lanes = {};
  result.from.groups = {};
  if (is_lane) {
    make_lane(result, group);
  } else {
    result.from.groups.add(&group);
  }
}

value walker::walk_arithmetic(const node& step) {
  const value left = walk(*step.parts[0]);
  const value right = walk(*step.parts[1]);
  const operation what = step.computes;
  const bool is_integer = step.type.bits != 0;
  value result{.known = is_integer ? out_.terms.arithmetic(what, step.type, left.known, right.known)
                                   : nullptr,
               .from = left.from,
               .is_computed = true};
  result.from.add(right.from);
  if (left.points.variable >= 0 && !is_comparison(what)) {
    result.points = left.points;
    result.points.index = nullptr;
  }
  if (host_ != nullptr) {
    result.scale = scale_of(what, left, right);
    if (what == operation::multiply && result.from.by_width && step.at.is_users) {
      result.from.multiplied = &step;
    }
    return result;
  }
  if (!is_integer) {
    return result;
  }
  if (is_of_interest(left) || is_of_interest(right)) {
    out_.calculations.push_back(
        {.source = &step, .at = site_of(step), .under = guard_, .left = left, .right = right});
  }

  result.counts_threads = what == operation::add ? left.counts_threads != right.counts_threads
                                                 : what == operation::subtract &&
                                                       left.counts_threads && !right.counts_threads;
  find_cut(step, left, right, result);
  if (what == operation::subtract && right.number() == 1) {
    result.lane_in = left.lane_in;  // __ffsll(mask) - 1
  } else if (what == operation::subtract && left.number() == wide_wave - 1) {
    result.lane_in = right.lane_in;  // 63 - __clzll(mask)
  }

  if ((left.mask != nullptr || right.mask != nullptr) &&
      (what == operation::shift_right ||
       (what == operation::bit_and && !left.number() && !right.number()))) {
    result.from.exchanged = nullptr;  // Each group may take its own part of the mask.
  }
  const auto is_small = [](const value& operand) {
    return std::in_range<std::uint32_t>(operand.number().value_or(-1));
  };
  const auto has_spare_bits = [&](const value& operand) {
    return operand.number() ? !is_small(operand) : operand.has_spare_bits;
  };
  if (is_bitwise(what) && (what != operation::bit_and || !(is_small(left) || is_small(right)))) {
    result.mask = left.mask != nullptr ? left.mask : right.mask;
    result.has_spare_bits =
        result.mask != nullptr &&
        (what == operation::bit_and ? has_spare_bits(left) && has_spare_bits(right)
                                    : has_spare_bits(left) || has_spare_bits(right));
  } else if (what == operation::subtract && right.number() == 1) {
    result.mask = left.mask;
  } else if (const formula* lane = without_conversions(right.known);
             what == operation::shift_left && step.type.bits == wide_wave && left.number() &&
             lane != nullptr && lane->lane_of != nullptr && lane->lane_of->by_width) {
    result.mask = &out_.exchanges.emplace_back(
        exchange{.source = &step, .at = site_of(step), .under = guard_, .reach = out_.lanes});
  }
  return result;
}

value walker::walk_conversion(const node& step) {
  value result = walk(*step.parts[0]);
  if (step.type.bits == 0) {  // A pointer, whose elements may now have another size.
    const bool is_sized =
        result.points.bytes != 0 && step.number != 0 && number_of(result.points.index) == 0;
    result.points.length = is_sized ? result.points.bytes / step.number : 0;
    result.points.index = is_sized ? result.points.index : nullptr;
    return result;
  }
  if (result.mask != nullptr && step.type.bits < wide_wave) {
    out_.calculations.push_back(
        {.source = &step, .at = site_of(step), .under = guard_, .left = result});
    result.mask = nullptr;
    if (out_.lanes == wide_wave) {
      result.from.exchanged = nullptr;  // What follows from a narrowed mask is the same fault.
    }
  }
  result.known = out_.terms.convert(step.type, result.known);
  return result;
}

}  // namespace warp::detail::scan
