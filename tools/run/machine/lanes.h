#pragma once

#include <bit>

#include "run/machine/wave.h"

// A lane may write the register that it reads, but never another lane's part of it.
#ifdef __clang__
#define WARPSAFE_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define WARPSAFE_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace warp::detail::run {

/// Loops take this many lanes at a time, so that the compiler knows their length.
constexpr int lane_group = 32;

inline constexpr std::array<u32, lane_group> lane_bits = [] {
  std::array<u32, lane_group> bits{};
  for (int lane = 0; lane < lane_group; ++lane) {
    bits[lane] = 1U << lane;
  }
  return bits;
}();

template <class Body>
[[gnu::always_inline]] inline void each_lane(int lanes, Body body) {
  for (long first = 0; first < lanes; first += lane_group) {
    WARPSAFE_INDEPENDENT_LANES
    for (long lane = 0; lane < lane_group; ++lane) {
      body(first + lane);
    }
  }
}

/// Calls `body(lane, fill)` for every lane. `fill` is all ones where `mask` has the lane's bit.
template <class Body>
[[gnu::always_inline]] inline void each_lane_with(lane_mask mask, int lanes, Body body) {
  for (long first = 0; first < lanes; first += lane_group) {
    const auto group = static_cast<u32>(mask >> first);
    WARPSAFE_INDEPENDENT_LANES
    for (long lane = 0; lane < lane_group; ++lane) {
      body(first + lane, (group & lane_bits[lane]) != 0 ? ~0U : 0U);
    }
  }
}

/// Calls `body(lane)` for the lanes in `mask`, lowest first.
template <class Body>
[[gnu::always_inline]] inline void each_lane_in(lane_mask mask, Body body) {
  for (; mask != 0; mask &= mask - 1) {
    body(std::countr_zero(mask));
  }
}

template <class Predicate>
[[gnu::always_inline]] inline lane_mask lanes_where(int lanes, Predicate holds) {
  lane_mask mask = 0;
  for (long first = 0; first < lanes; first += lane_group) {
    u32 group = 0;
    for (long lane = 0; lane < lane_group; ++lane) {
      group |= lane_bits[lane] & (holds(first + lane) ? ~0U : 0U);
    }
    mask |= lane_mask{group} << first;
  }
  return mask;
}

inline void copy_lanes(row& to, const row& from, lane_mask mask, int lanes) {
  each_lane_with(mask, lanes,
                 [&](long lane, u32 fill) { to[lane] = (from[lane] & fill) | (to[lane] & ~fill); });
}

}  // namespace warp::detail::run
