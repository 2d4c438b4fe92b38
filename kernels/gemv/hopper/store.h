// From a tile's sums to y.
#pragma once

#include "gemv/hopper/tile.h"

namespace warp::detail::hopper {

/// Every `output` here is a quad's first, within the tile.
template <class T, class Tile>
class tile_writer {
 public:
  __device__ tile_writer(const operands& call, corner first)
      : call_(call),
        first_(first),
        rows_(min(call.tile_rows, call.rows - first.row)),
        outputs_(min(call.tile_outputs, call.outputs - first.output)) {}

  [[nodiscard]] __device__ int outputs() const { return outputs_; }

  [[nodiscard]] __device__ float2 bias(int output) const {
    return {bias_at(output), bias_at(output + 1)};
  }

  __device__ void store_own(int output, const typename Tile::sums& totals) const {
    const float2 added = bias(output);
    with_alignment([&](auto is_aligned) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < Tile::warp_fragments; ++i) {
        store(is_aligned, i, output, fragment_of(totals, i, added));
      }
    });
  }

  /// Tells `action`, as a type, whether y is made of whole, aligned pairs.
  template <class Action>
  __device__ void with_alignment(Action action) const {
    const auto start =
        static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(call_.y) / sizeof(T));
    if ((start | call_.y_stride | call_.outputs) % 2 == 0) {
      action(std::true_type{});
    } else {
      action(std::false_type{});
    }
  }

  /// `index` counts the fragments of one warp.
  template <bool IsAligned>
  __device__ void store(std::bool_constant<IsAligned> tag, int index, int output,
                        float4 sums) const {
    const int own_row = static_cast<int>(threadIdx.x % quad_lanes) * 2;
    const int row = index * fragment_rows + own_row;
    std::uint16_t* const to = static_cast<std::uint16_t*>(call_.y) +
                              ((first_.row + own_row) * call_.y_stride + first_.output + output) +
                              index * fragment_rows * call_.y_stride;
    store_pair(tag, to, row, output, sums.x, sums.z);
    store_pair(tag, to + call_.y_stride, row + 1, output, sums.y, sums.w);
  }

 private:
  [[nodiscard]] __device__ float bias_at(int output) const {
    const auto* const bias = static_cast<const T*>(call_.bias);
    return bias != nullptr && output < outputs_ ? static_cast<float>(bias[first_.output + output])
                                                : 0.0F;
  }

  template <bool IsAligned>
  __device__ void store_pair(std::bool_constant<IsAligned> /*tag*/, std::uint16_t* to, int row,
                             int output, float first, float second) const {
    const std::uint32_t bits = round_pair<T>(first, second);
    if constexpr (IsAligned) {
      ptx::store_if(row < rows_ && output < outputs_, reinterpret_cast<std::uint32_t*>(to), bits);
    } else {
      ptx::store_if(row < rows_ && output < outputs_, to, static_cast<std::uint16_t>(bits));
      ptx::store_if(row < rows_ && output + 1 < outputs_, to + 1,
                    static_cast<std::uint16_t>(bits >> 16));
    }
  }

  const operands& call_;
  corner first_;
  int rows_;
  int outputs_;
};

}  // namespace warp::detail::hopper
