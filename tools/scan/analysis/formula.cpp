#include "scan/analysis/formula.h"

#include <algorithm>

namespace warp::detail::scan {
namespace {

using maybe_number = std::optional<std::int64_t>;

/// Larger ones are hashes or addresses, and would be slow to evaluate.
constexpr int max_formula_size = 96;

std::int64_t wrapped(std::uint64_t bits, integer_type type) {
  const int unused = type.bits == 0 ? 0 : 64 - type.bits;
  return type.is_signed ? static_cast<std::int64_t>(bits << unused) >> unused
                        : static_cast<std::int64_t>(bits << unused >> unused);
}

maybe_number compute(operation what, integer_type type, maybe_number left, maybe_number right) {
  if ((what == operation::multiply || what == operation::bit_and) && (left == 0 || right == 0)) {
    return 0;
  }
  if (!left || !right) {
    return std::nullopt;
  }
  const auto a = static_cast<std::uint64_t>(*left);
  const auto b = static_cast<std::uint64_t>(*right);
  const bool can_shift = b < (type.bits == 0 ? 64U : type.bits);
  switch (what) {
    case operation::add:
      return wrapped(a + b, type);
    case operation::subtract:
      return wrapped(a - b, type);
    case operation::multiply:
      return wrapped(a * b, type);
    case operation::divide:
      return *right > 0 ? maybe_number(*left / *right) : std::nullopt;
    case operation::remainder:
      return *right > 0 ? maybe_number(*left % *right) : std::nullopt;
    case operation::shift_left:
      return can_shift ? maybe_number(wrapped(a << b, type)) : std::nullopt;
    case operation::shift_right:
      if (!can_shift) {
        return std::nullopt;
      }
      return type.is_signed ? *left >> b : static_cast<std::int64_t>(a >> b);
    case operation::bit_and:
      return wrapped(a & b, type);
    case operation::bit_or:
      return wrapped(a | b, type);
    case operation::bit_xor:
      return wrapped(a ^ b, type);
    case operation::minimum:
      return std::min(*left, *right);
    case operation::maximum:
      return std::max(*left, *right);
    case operation::less:
      return *left < *right;
    case operation::less_equal:
      return *left <= *right;
    case operation::equal:
      return a == b;
    case operation::not_equal:
      return a != b;
  }
  return std::nullopt;
}

bool is_same(const formula* one, const formula* other) {
  one = without_conversions(one);
  other = without_conversions(other);
  if (one == nullptr || other == nullptr || one == other || one->is == term::counter) {
    return one == other;
  }
  return one->is == other->is && one->computes == other->computes && one->number == other->number &&
         std::ranges::equal(one->parts, other->parts, is_same);
}

bool varies(const formula* known) { return known != nullptr && known->is != term::number; }

}  // namespace

maybe_number number_of(const formula* known) {
  return known != nullptr && known->is == term::number ? maybe_number(known->number) : std::nullopt;
}

const formula* without_conversions(const formula* known) {
  return known != nullptr && known->is == term::convert && known->lane_of == nullptr
             ? without_conversions(known->parts[0])
             : known;
}

bool contains(const formula* whole, const formula* part) {
  return whole != nullptr && part != nullptr &&
         (is_same(whole, part) || std::ranges::any_of(whole->parts, [&](const formula* inner) {
            return contains(inner, part);
          }));
}

const formula* formulas::keep(formula made) {
  for (const formula* part : made.parts) {
    if (part != nullptr) {
      made.size += part->size;
      made.reads_thread |= part->reads_thread;
      made.reads_block_size |= part->reads_block_size;
      made.reads_block_index |= part->reads_block_index;
      made.has_many_counters |=
          part->has_many_counters ||
          (made.counter != nullptr && part->counter != nullptr && made.counter != part->counter);
      if (part->counter != nullptr &&
          (made.counter == nullptr || part->counter->number > made.counter->number)) {
        made.counter = part->counter;
      }
    }
  }
  if (made.size > max_formula_size) {
    return nullptr;
  }
  formula& kept = kept_.emplace_back(made);
  if (kept.is == term::counter) {
    kept.has_many_counters |= kept.counter != nullptr;
    kept.counter = &kept;
  }
  return &kept;
}

const formula* formulas::leaf(term is, std::int64_t number) {
  return keep({.is = is,
               .number = number,
               .reads_thread = is == term::thread,
               .reads_block_size = is == term::block_size,
               .reads_block_index = is == term::block_index || is == term::grid_size});
}

const formula* formulas::counter(const formula* first, operation step, const formula* by) {
  return first == nullptr ? nullptr
                          : keep({.is = term::counter,
                                  .computes = step,
                                  .number = static_cast<std::int64_t>(kept_.size()),
                                  .parts = {first, by}});
}

const formula* formulas::arithmetic(operation what, integer_type type, const formula* left,
                                    const formula* right) {
  if (const maybe_number folded = compute(what, type, number_of(left), number_of(right))) {
    return number(*folded);
  }
  return varies(left) || varies(right)
             ? keep(
                   {.is = term::arithmetic, .computes = what, .type = type, .parts = {left, right}})
             : nullptr;
}

const formula* formulas::convert(integer_type type, const formula* operand) {
  if (const maybe_number known = number_of(operand)) {
    return number(wrapped(*known, type));
  }
  return operand == nullptr ? nullptr
                            : keep({.is = term::convert, .type = type, .parts = {operand}});
}

const formula* formulas::select(const formula* condition, const formula* yes, const formula* no) {
  if (is_same(yes, no)) {
    return yes;
  }
  // `unknown && lane == 0` still tells which lanes fail.
  const bool is_logic = (varies(yes) && number_of(no)) || (number_of(yes) && varies(no));
  return varies(condition) || is_logic ? keep({.is = term::select, .parts = {condition, yes, no}})
                                       : nullptr;
}

const formula* formulas::as_lane(const formula* position, const cut& group) {
  return keep({.is = term::convert, .parts = {position}, .lane_of = &group});
}

maybe_number evaluate(const formula* known, const block_shape& block, const sample& at) {
  if (known == nullptr) {
    return std::nullopt;
  }
  const auto part = [&](int index) { return evaluate(known->parts.at(index), block, at); };
  switch (known->is) {
    case term::number:
      return known->number;
    case term::thread:
      if (known->number == flat_axis) {
        return at.thread;
      }
      if (known->number == 0) {
        return at.thread % block.size[0];
      }
      return known->number == 1 ? at.thread / block.size[0] % block.size[1]
                                : at.thread / block.size[0] / block.size[1];
    case term::block_size:
      return block.size.at(known->number);
    case term::block_index:
      return known->number == 0 ? at.block : 0;
    case term::grid_size:
      return 1;
    case term::counter: {
      maybe_number value = part(0);
      const int rounds = known == at.counter ? at.round : 0;
      const maybe_number by = rounds == 0 ? 0 : part(1);
      if (known->computes == operation::add || known->computes == operation::subtract) {
        return compute(known->computes, {}, value, compute(operation::multiply, {}, by, rounds));
      }
      for (int round = 0; round < rounds; ++round) {
        value = compute(known->computes, {}, value, by);
      }
      return value;
    }
    case term::arithmetic:
      return compute(known->computes, known->type, part(0), part(1));
    case term::convert: {
      const maybe_number operand = part(0);
      return operand ? maybe_number(wrapped(*operand, known->type)) : std::nullopt;
    }
    case term::select: {
      if (const maybe_number condition = part(0)) {
        return part(*condition != 0 ? 1 : 2);
      }
      const maybe_number yes = part(1);
      return yes == part(2) ? yes : std::nullopt;
    }
  }
  return std::nullopt;
}

}  // namespace warp::detail::scan
