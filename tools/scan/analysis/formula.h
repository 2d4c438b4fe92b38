// Integers as functions of the thread and of loop counters. A check evaluates them to find a real
// thread that goes wrong, so it does not matter how the arithmetic was spelt.
#pragma once

#include <array>
#include <optional>

#include "scan/model/program.h"

namespace warp::detail::scan {

/// A place where code deals threads out in groups of 32 or 64.
struct cut {
  site at{};
  int period = 0;
  bool by_width = false;        ///< The period follows the target.
  bool is_subdivision = false;  ///< It divides a wider group, so it is no guess at the wave.
  bool by_launch = false;       ///< It is the block's first dimension.
  const named_constant* origin = nullptr;
};

enum class term : std::uint8_t {
  number,
  thread,       ///< `number` is the axis, or `flat_axis`.
  block_size,   ///< `number` is the axis. Only where the launch is unknown.
  block_index,  ///< `number` is the axis.
  grid_size,    ///< One block stands in.
  counter,      ///< The first value, and what `computes` applies in each round.
  arithmetic,
  convert,
  select,  ///< The condition and both arms.
};

/// A null pointer to one stands for an unknown value.
struct formula {
  term is = term::number;
  operation computes = operation::add;
  integer_type type{};
  std::int64_t number = 0;
  std::array<const formula*, 3> parts{};
  const cut* lane_of = nullptr;  ///< Set if this is a thread's position in such a group.

  const formula* counter = nullptr;  ///< The innermost one that it reads.
  int size = 1;
  bool reads_thread = false;
  bool reads_block_size = false;
  bool reads_block_index = false;
  bool has_many_counters = false;
};

std::optional<std::int64_t> number_of(const formula* known);
const formula* without_conversions(const formula* known);
bool contains(const formula* whole, const formula* part);

/// Owns formulas, and folds those that are constant.
class formulas {
 public:
  const formula* number(std::int64_t value) { return leaf(term::number, value); }
  const formula* leaf(term is, std::int64_t number);
  const formula* counter(const formula* first, operation step, const formula* by);
  const formula* arithmetic(operation what, integer_type type, const formula* left,
                            const formula* right);
  const formula* convert(integer_type type, const formula* operand);
  const formula* select(const formula* condition, const formula* yes, const formula* no);
  const formula* as_lane(const formula* position, const cut& group);

 private:
  const formula* keep(formula made);

  std::deque<formula> kept_;
};

struct block_shape {
  /// Where the launch is unknown, a common block stands in.
  std::array<int, 3> size{256, 1, 1};
  bool is_known = false;

  [[nodiscard]] int threads() const { return size[0] * size[1] * size[2]; }
};

struct sample {
  int thread = 0;
  int block = 0;
  const formula* counter = nullptr;  ///< Every other counter is in its first round.
  int round = 0;
};

std::optional<std::int64_t> evaluate(const formula* known, const block_shape& block,
                                     const sample& at);

}  // namespace warp::detail::scan
