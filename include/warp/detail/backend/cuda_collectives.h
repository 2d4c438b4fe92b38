// NVIDIA's match and redux instructions in place of shuffles, and predicated scans.
#pragma once

#include <warp/detail/plain_collectives.h>

#include <climits>
#include <cstdint>
#include <type_traits>

namespace warp::detail {

#if __CUDA_ARCH__ >= 800

template <class Op, class T>
constexpr bool has_redux =
    is_built_in<Op, T> && sizeof(T) <= sizeof(int) && !std::is_same_v<T, bool> &&
    (std::is_integral_v<T> || is_one_of<Op, minimum, maximum>);

template <class T, class Op>
__device__ T redux(T value, Op /*op*/) {
  const std::conditional_t<std::is_signed_v<T>, int, unsigned> wide = value;
  if constexpr (std::is_same_v<Op, plus>) {
    return static_cast<T>(__reduce_add_sync(every_lane, wide));
  } else if constexpr (std::is_same_v<Op, minimum>) {
    return static_cast<T>(__reduce_min_sync(every_lane, wide));
  } else if constexpr (std::is_same_v<Op, maximum>) {
    return static_cast<T>(__reduce_max_sync(every_lane, wide));
  } else if constexpr (std::is_same_v<Op, bit_and>) {
    return static_cast<T>(__reduce_and_sync(every_lane, static_cast<unsigned>(wide)));
  } else if constexpr (std::is_same_v<Op, bit_or>) {
    return static_cast<T>(__reduce_or_sync(every_lane, static_cast<unsigned>(wide)));
  } else {
    return static_cast<T>(__reduce_xor_sync(every_lane, static_cast<unsigned>(wide)));
  }
}

/// Floats order as integers once a negative one's magnitude is inverted. A NaN becomes the integer
/// that never wins, which maps back to a NaN.
template <class Op>
__device__ float redux(float value, Op op) {
  const auto reorder = [](int bits) { return bits ^ (bits >> 31 & INT_MAX); };
  constexpr int loser = std::is_same_v<Op, minimum> ? INT_MAX : INT_MIN;
  return __int_as_float(reorder(redux(isnan(value) ? loser : reorder(__float_as_int(value)), op)));
}

#else

template <class Op, class T>
constexpr bool has_redux = false;

#endif

/// op(lower, value) where `wanted`, without a branch. Elsewhere the two are equal, and kept.
template <class T, class Op>
__device__ T combine_if(bool wanted, T lower, const T& value, Op op) {
  // From C++, ptxas makes an addition and a select, one after the other, of these two.
  // NOLINTNEXTLINE(bugprone-branch-clone): the check does not read the assembly.
  if constexpr (std::is_same_v<Op, plus> && std::is_same_v<T, float>) {
    asm("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p add.rn.f32 %0, %0, %1; }"
        : "+f"(lower)
        : "f"(value), "r"(int{wanted}));
    return lower;
  } else if constexpr (std::is_same_v<Op, plus> && is_one_of<T, int, unsigned>) {
    asm("{ .reg .pred p; setp.ne.s32 p, %2, 0; @p add.s32 %0, %0, %1; }"
        : "+r"(lower)
        : "r"(value), "r"(int{wanted}));
    return lower;
  } else {
    const T combined = op(lower, value);
    return wanted ? combined : value;
  }
}

template <int Size, int Together, int Lanes>
struct collectives : plain_collectives<Size, Together, Lanes> {
  using plain = plain_collectives<Size, Together, Lanes>;

#if __CUDA_ARCH__ >= 700
  template <class T>
  __device__ static lane_mask<Size> match(const T& value) {
    const words<T> parts(value);
    unsigned equal = every_lane;
    WARPSAFE_DETAIL_UNROLL
    for (const std::uint32_t part : parts.word) {
      equal &= __match_any_sync(members<Together>(), part);
    }
    return lane_mask<Size>::from_bits(equal >> (threadIdx.x & (Lanes - Size)));
  }
#endif

  /// redux gives one result an instruction, so groups would take turns.
  template <class T, class Op>
  __device__ static T reduce(const T& value, Op op) {
    if constexpr (Size == Lanes && has_redux<Op, T>) {
      return redux(value, op);
    } else {
      return plain::reduce(value, op);
    }
  }

  template <class T, class Op>
  __device__ static T inclusive_scan(T value, Op op) {
    constexpr int row = Size < row_lanes ? Size : row_lanes;
    const int lane_in_row = plain::lane() % row;
    WARPSAFE_DETAIL_UNROLL
    for (int distance = 1; distance < row; distance *= 2) {
      value =
          combine_if(lane_in_row >= distance, plain::shuffle_up(value, distance, row), value, op);
    }
    if constexpr (Size > row) {
      const bool upper = plain::lane() >= row;
      value = combine_if(upper, plain::shuffle(value, upper ? row - 1 : plain::lane()), value, op);
    }
    return value;
  }
};

}  // namespace warp::detail
