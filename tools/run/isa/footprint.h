#pragma once

#include <algorithm>
#include <bitset>
#include <vector>

#include "run/isa/assembly.h"

namespace warp::detail::run {

/// Ordered so that the larger of two is the better guess for a value made from both.
enum class number_kind : u8 { integer, f64, f32, reshaped_f32, f16, bf16 };

struct number_type {
  number_kind kind = number_kind::integer;
  number_kind coarsest = number_kind::integer;  ///< Of the floats that it was computed through.

  void merge(const number_type& other) {
    kind = std::max(kind, other.kind);
    coarsest = std::max(coarsest, other.coarsest);
  }
  bool operator==(const number_type&) const = default;
};

/// What the checks need to know of an instruction. It follows from the text, so an operation's own
/// definition never mentions it.
struct footprint {
  enum class role : u8 {
    arithmetic,
    move,        ///< Its result is one of its sources.
    cross_lane,  ///< A move between lanes.
    comparison,
    fresh,  ///< Its result does not depend on what the register held: a scalar load or a clock.
    load,
    store,
    atomic,
    exchange,  ///< An atomic swap.
    compare_and_swap,
    jump,
    other_control,
  };

  struct registers {
    int first;
    int count;
    bool is_vector;
    bool is_result;
    bool is_selector;  ///< An address, or a mask that picks between sources.
  };

  static footprint of(const assembly& line, const std::string& operation);

  [[nodiscard]] bool is_atomic() const {
    return does >= role::atomic && does <= role::compare_and_swap;
  }
  [[nodiscard]] bool accesses_memory() const {
    return does >= role::load && does <= role::compare_and_swap;
  }

  role does = role::other_control;
  std::optional<number_kind> produces;  ///< Nothing for an operation on plain bits.
  bool accumulates = false;             ///< Its result register is a source as well.
  bool is_indexed = false;              ///< It may touch any register.
  bool reads_scc = false;
  bool writes_scc = false;
  bool writes_exec = false;
  bool reads_first_lane = false;
  bool counts_lanes_below = false;
  bool takes_bit_16 = false;       ///< As rounding a float to bf16 does, to break a tie.
  std::optional<int> fixed_lane;   ///< The one lane that it reads or writes.
  std::optional<int> shift_count;  ///< The vector register that gives a 32-bit shift its count.
  std::vector<registers> operands;
  std::bitset<slot::count> scalars;  ///< All that it may read or write, named or not.
};

}  // namespace warp::detail::run
