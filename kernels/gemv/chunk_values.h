// A lane's part of a chunk, of weights or of x, as warp::matrix_core multiplies it.
#pragma once

#include <warp/matrix_core.h>

#include <cstdint>

#include "gemv/problem.h"

namespace warp::detail {

/// Every chunk of a row crosses a multiple of 32 in the flat index after this many weights.
__device__ inline int first_side_size(unsigned row_start) {
  return weights_per_chunk - static_cast<int>(row_start % weights_per_chunk);
}

/// It makes the operands of one or two products.
template <class Core>
struct chunk_values {
  /// The consecutive values that a lane has in each of its lines.
  static constexpr int share = weights_per_chunk / Core::parts;

  std::uint32_t pairs[Core::lines][share / 2];

  /// Makes a line the mask of its first `count` values.
  __device__ void mark_first(int line, int count) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < share / 2; ++i) {
      pairs[line][i] = (2 * i < count ? 0xffffU : 0) | (2 * i + 1 < count ? 0xffff0000U : 0);
    }
  }

  /// Side 0 keeps the marked values, and side 1 the others.
  [[nodiscard]] __device__ chunk_values one_side(const chunk_values& marks, int side) const {
    chunk_values kept = *this;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Core::lines * share / 2; ++i) {
      const std::uint32_t mask = marks.pairs[i / (share / 2)][i % (share / 2)];
      kept.pairs[i / (share / 2)][i % (share / 2)] &= side == 0 ? mask : ~mask;
    }
    return kept;
  }

  template <int Lanes>
  __device__ void multiply_add(wave<Lanes> self, const chunk_values& x,
                               typename Core::sums& product) const {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < share / Core::run; ++i) {
      Core::multiply_add(self, operand(i), x.operand(i), product);
    }
  }

 private:
  [[nodiscard]] __device__ typename Core::operand operand(int product) const {
    typename Core::operand result;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Core::lines * Core::run / 2; ++i) {
      const int line = i / (Core::run / 2);
      const int word = i % (Core::run / 2);
      result.words[line][word] = pairs[line][product * Core::run / 2 + word];
    }
    return result;
  }
};

template <class Core>
__device__ void add_scaled(const typename Core::sums& product, const float (&scales)[Core::lines],
                           typename Core::sums& total) {
  WARPSAFE_DETAIL_UNROLL
  for (int i = 0; i < Core::lines * Core::columns; ++i) {
    float& sum = total.values[i / Core::columns][i % Core::columns];
    sum =
        fmaf(product.values[i / Core::columns][i % Core::columns], scales[i / Core::columns], sum);
  }
}

}  // namespace warp::detail
