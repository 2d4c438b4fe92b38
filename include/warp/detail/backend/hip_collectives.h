// AMD's DPP and scalar lane reads in place of shuffles, combining in the plain versions' order.
#pragma once

#include <warp/detail/backend/dpp.h>
#include <warp/detail/plain_collectives.h>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace warp::detail {

template <class Op, class T>
constexpr bool has_identity =
    is_built_in<Op, T> && (std::is_integral_v<T> || std::is_same_v<Op, plus>);

template <class Op, class T>
__device__ constexpr T identity() {
  if constexpr (std::is_same_v<Op, minimum>) {
    return std::numeric_limits<T>::max();
  } else if constexpr (std::is_same_v<Op, maximum>) {
    return std::numeric_limits<T>::lowest();
  } else {
    return static_cast<T>(std::is_same_v<Op, bit_and> ? -1 : 0);
  }
}

template <int Size, int Together, int Lanes>
struct collectives : plain_collectives<Size, Together, Lanes> {
  using plain = plain_collectives<Size, Together, Lanes>;

  __device__ static int count_lower_lanes(lane_mask<Size> lanes) {
    if constexpr (Size < Lanes) {
      return plain::count_lower_lanes(lanes);
    } else {
      const std::uint64_t bits{lanes};
      const unsigned low = __builtin_amdgcn_mbcnt_lo(static_cast<unsigned>(bits), 0);
      return static_cast<int>(Lanes == 64 ? __builtin_amdgcn_mbcnt_hi(bits >> 32, low) : low);
    }
  }

  template <class T>
  __device__ static T broadcast(const T& value, int source) {
    if constexpr (Size < Lanes) {
      return plain::broadcast(value, source);
    } else {
      return move_words(value, [=](int word) { return __builtin_amdgcn_readlane(word, source); });
    }
  }

  template <class T>
  __device__ static T previous(const T& value) {
    if constexpr (Size <= row_lanes) {
      return dpp::read<dpp::shift_row + 1>(value);
    } else if constexpr (crosses_rows) {
      return dpp::read<dpp::shift_wave>(value);
    } else {
      return plain::previous(value);
    }
  }

  template <class T>
  __device__ static lane_mask<Size> match(const T& value) {
    return plain::match_by(value, [](const T& own, int source) { return broadcast(own, source); });
  }

  template <class T, class Op>
  __device__ static T reduce(const T& value, Op op) {
    if constexpr (Size == 1 || (Size < Lanes && commutes<Op, T>)) {
      return butterfly<1>(value, op);
    } else if constexpr (Together < row_lanes) {
      return plain::reduce(value, op);  // A fold reads all round the row, where lanes may be away.
    } else {
      return broadcast(fold_into_last_lane<1>(value, op), Size - 1);
    }
  }

  template <class T, class Op, int Distance = 1>
  __device__ static T inclusive_scan(const T& value, Op op) {
    if constexpr (Distance == Size) {
      return value;
    } else {
      return inclusive_scan<T, Op, 2 * Distance>(scan_step<Distance>(value, op), op);
    }
  }

 private:
  /// The 32-lane families dropped the DPP controls that cross rows.
  static constexpr bool crosses_rows = Lanes == 64;

  template <int Distance>
  static constexpr int across_rows =
      Distance == row_lanes ? dpp::end_of_lower_row : dpp::end_of_lower_half;

  template <int Distance>
  static constexpr int reading_rows = Distance < row_lanes    ? dpp::every_row
                                      : Distance == row_lanes ? dpp::odd_rows
                                                              : dpp::upper_rows;

  /// Each `Distance` lanes agree by now, so any lane of the neighbouring `Distance` will do.
  template <int Distance, class T, class Op>
  __device__ static T butterfly(const T& value, Op op) {
    if constexpr (Distance == Size) {
      return value;
    } else if constexpr (Distance == row_lanes) {
      return op(dpp::read_other_row(value), value);
    } else {
      constexpr int control = Distance == 1   ? dpp::swap_neighbours
                              : Distance == 2 ? dpp::swap_pairs
                              : Distance == 4 ? dpp::mirror_half_row
                                              : dpp::mirror_row;
      return butterfly<2 * Distance, T>(op(dpp::read<control>(value), value), op);
    }
  }

  template <int Distance, class T, class Op>
  __device__ static T fold_into_last_lane(const T& value, Op op) {
    if constexpr (Distance == Size) {
      return value;
    } else {
      return fold_into_last_lane<2 * Distance, T>(op(fold_operand<Distance, Op>(value), value), op);
    }
  }

  /// The last lane of each 2 * Distance reads the one `Distance` below. The others' results are
  /// dropped, but a caller's operator must still never see bits that no lane passed.
  template <int Distance, class Op, class T>
  __device__ static T fold_operand(const T& value) {
    constexpr bool in_row = Distance < row_lanes;
    constexpr int control = in_row ? dpp::rotate_row + Distance : across_rows<Distance>;
    if constexpr (!in_row && !crosses_rows) {
      return dpp::read_other_row(value);
    } else if constexpr (is_built_in<Op, T> || in_row) {
      return dpp::read<control>(value);
    } else {
      return dpp::read_or<control, reading_rows<Distance>>(value, value);
    }
  }

  /// Where DPP itself can hand the identity to the lanes that sit a step out, nothing is selected.
  template <int Distance, class T, class Op>
  __device__ static T scan_step(const T& value, Op op) {
    constexpr bool in_row = Distance < row_lanes;
    constexpr int control = in_row ? dpp::shift_row + Distance : across_rows<Distance>;
    const bool takes_part =
        in_row ? plain::lane() % row_lanes >= Distance : (plain::lane() & Distance) != 0;
    if constexpr (!in_row && !crosses_rows) {
      const T lower = dpp::read_other_row(value);
      return takes_part ? static_cast<T>(op(lower, value)) : value;
    } else if constexpr (has_identity<Op, T> && Size >= row_lanes) {
      return op(dpp::read_or<control, reading_rows<Distance>>(identity<Op, T>(), value), value);
    } else {
      const T lower = dpp::read<control>(value);
      return takes_part ? static_cast<T>(op(lower, value)) : value;
    }
  }
};

}  // namespace warp::detail
