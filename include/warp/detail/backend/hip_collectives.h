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
      return dpp::unfolded(dpp::read<dpp::shift_row + 1>(value));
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

  template <class T, class Op>
  __device__ static T inclusive_scan(T value, Op op) {
    scan_from<1>(value, op, plain::lane() % row_lanes);
    return value;
  }

 private:
  /// The 32-lane families dropped the DPP controls that cross rows.
  static constexpr bool crosses_rows = Lanes == 64;

  template <int Distance>
  static constexpr int across_rows =
      Distance == row_lanes ? dpp::end_of_lower_row : dpp::end_of_lower_half;

  template <int Distance>
  static constexpr int upper_of_each_pair = Distance == row_lanes ? dpp::odd_rows : dpp::upper_rows;

  template <int Distance>
  static constexpr int reading_rows =
      Distance < row_lanes ? dpp::every_row : upper_of_each_pair<Distance>;

  /// A caller's operator may be any instruction.
  template <class Op, int Control, class T>
  __device__ static T read_for(const T& value) {
    const T moved = dpp::read<Control>(value);
    return is_built_in<Op, T> ? moved : dpp::unfolded(moved);
  }

  /// Each `Distance` lanes agree by now, so any lane of the neighbouring `Distance` will do.
  template <int Distance, class T, class Op>
  __device__ static T butterfly(const T& value, Op op) {
    if constexpr (Distance == Size) {
      return value;
    } else if constexpr (Distance == row_lanes) {
      return op(dpp::read_other_row(value), value);
    } else {
      constexpr int controls[] = {dpp::swap_neighbours, dpp::swap_pairs, dpp::mirror_half_row,
                                  dpp::mirror_row};
      constexpr int control = controls[__builtin_ctz(Distance)];
      return butterfly<2 * Distance, T>(op(read_for<Op, control>(value), value), op);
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
      return read_for<Op, control>(value);
    } else {
      return dpp::read_or<control, reading_rows<Distance>>(value, value);
    }
  }

  /// Where DPP itself can hand the identity to the lanes that sit a step out, nothing is selected.
  template <int Distance, class T, class Op>
  __device__ static void scan_from(T& value, Op op, int lane_in_row) {
    if constexpr (Distance < Size) {
      constexpr bool in_row = Distance < row_lanes;
      constexpr bool by_dpp = in_row || crosses_rows;
      constexpr int control = in_row ? dpp::shift_row + Distance : across_rows<Distance>;
      const auto take_in = [&](const T& lower) {
        if (in_row ? lane_in_row >= Distance : (plain::lane() & Distance) != 0) {
          value = op(lower, value);
        }
      };
      if constexpr (!by_dpp) {
        take_in(dpp::read_other_row(value));
      } else if constexpr (has_identity<Op, T> && Size >= row_lanes) {
        value = op(dpp::read_or<control, reading_rows<Distance>>(identity<Op, T>(), value), value);
      } else {
        take_in(read_for<Op, control>(value));
      }
      scan_from<2 * Distance>(value, op, lane_in_row);
    }
  }
};

}  // namespace warp::detail
