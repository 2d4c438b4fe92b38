// Every collective from shuffles and ballots alone. These define the results: the simulator runs
// them, and the vendors' fast paths are tested against them.
#pragma once

#include <warp/detail/words.h>
#include <warp/lane_mask.h>
#include <warp/operators.h>

#include <cstdint>

namespace warp::detail {

/// The reach of AMD's DPP shifts. Scans go by rows on every back end, to round alike on all.
constexpr int row_lanes = 16;

/// Works on each `Size` neighbouring lanes of a wave of `Lanes`, of which `Together` must arrive.
template <int Size, int Together, int Lanes>
struct plain_collectives {
  static_assert(is_power_of_two<Size> && Size <= Together,
                "warpsafe: a group is a power of two from 1 to the width of what it divides");
  using mask = lane_mask<Size>;

  __device__ static int lane() { return static_cast<int>(threadIdx.x % Size); }

  __device__ static mask ballot(bool predicate) {
    const unsigned first_lane = threadIdx.x & (Lanes - Size);
    return mask::from_bits(detail::ballot<Together>(predicate) >> first_lane);
  }

  __device__ static int count_lower_lanes(mask lanes) {
    return (lanes & mask::below(lane())).count();
  }

  template <class T>
  __device__ static T shuffle(const T& value, int source) {
    return move_words(
        value, [=](std::uint32_t word) { return detail::shuffle<Together>(word, source, Size); });
  }

  template <class T>
  __device__ static T shuffle_xor(const T& value, int lane_bits) {
    return move_words(value, [=](std::uint32_t word) {
      return detail::shuffle_xor<Together>(word, lane_bits, Size);
    });
  }

  template <class T>
  __device__ static T shuffle_up(const T& value, int distance, int width = Size) {
    return move_words(value, [=](std::uint32_t word) {
      return detail::shuffle_up<Together>(word, distance, width);
    });
  }

  template <class T>
  __device__ static T shuffle_down(const T& value, int distance) {
    return move_words(value, [=](std::uint32_t word) {
      return detail::shuffle_down<Together>(word, distance, Size);
    });
  }

  template <class T>
  __device__ static T broadcast(const T& value, int source) {
    return shuffle(value, source);
  }

  /// The value of the lane below. Lane 0 gets an unspecified one.
  template <class T>
  __device__ static T previous(const T& value) {
    return shuffle_up(value, 1);
  }

  /// One round for each distinct value.
  template <class T>
  __device__ static mask match(const T& value) {
    return match_by(value, [](const T& own, int source) { return broadcast(own, source); });
  }

  /// A butterfly. Lane 0 always has the lower operand on the left, and without commutativity only
  /// its result is right.
  template <class T, class Op>
  __device__ static T reduce(T value, Op op) {
    WARPSAFE_DETAIL_UNROLL
    for (int distance = 1; distance < Size; distance *= 2) {
      value = op(value, shuffle_xor(value, distance));
    }
    if constexpr (commutes<Op, T> || Size == 1) {
      return value;
    } else {
      return broadcast(value, 0);
    }
  }

  /// Doubling shifts within each row; then the upper half of each 32, and of 64, takes in the total
  /// of the lower half.
  template <class T, class Op>
  __device__ static T inclusive_scan(T value, Op op) {
    constexpr int row = Size < row_lanes ? Size : row_lanes;
    WARPSAFE_DETAIL_UNROLL
    for (int distance = 1; distance < row; distance *= 2) {
      const T lower = shuffle_up(value, distance, row);
      if (lane() % row >= distance) {
        value = op(lower, value);
      }
    }
    WARPSAFE_DETAIL_UNROLL
    for (int half = row; half < Size; half *= 2) {
      const T lower = shuffle(value, (lane() & -2 * half) + half - 1);
      if ((lane() & half) != 0) {
        value = op(lower, value);
      }
    }
    return value;
  }

 protected:
  template <class T, class Broadcast>
  __device__ static mask match_by(const T& value, Broadcast from_lane) {
    const words<T> own(value);
    mask result;
    for (mask unmatched = mask::all(); !unmatched.empty();) {
      const words<T> candidate(from_lane(value, unmatched.first()));
      std::uint32_t difference = 0;
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < words<T>::count; ++i) {
        difference |= own.word[i] ^ candidate.word[i];
      }
      const mask equal = ballot(difference == 0);
      result = difference == 0 ? equal : result;
      unmatched ^= equal;
    }
    return result;
  }
};

}  // namespace warp::detail
