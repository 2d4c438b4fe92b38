// From a tile's sums to y: directly, or added up over the slices in a fixed order.
#pragma once

#include "gemv/hopper/tile.h"

namespace warp::detail::hopper {

template <class T, class Tile>
class tile_writer {
  using sums = typename Tile::sums;

 public:
  __device__ tile_writer(const operands& call, corner first)
      : call_(call),
        first_(first),
        rows_(min(call.tile_rows, call.rows - first.row)),
        outputs_(min(call.tile_outputs, call.outputs - first.output)) {}

  /// `output` is the quad's first, within the tile.
  __device__ void store_own(int output, const sums& totals) const {
    const float2 bias = {bias_at(output), bias_at(output + 1)};
    with_alignment([&](auto is_aligned) {
      std::uint16_t* to = address(row_of(0), output);
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < Tile::rows / quad_lanes; ++i) {
        const float2 pair = pair_of(totals, i);
        store_pair(is_aligned, to, row_of(i), output, pair.x + bias.x, pair.y + bias.y);
        to += (row_of(i + 1) - row_of(i)) * call_.y_stride;
      }
    });
  }

  /// Every consumer of the cluster calls this. Its blocks finish the rows in turn.
  __device__ void store_together(typename Tile::shared& block, int input_group, int output,
                                 const sums& totals) const {
    ptx::wait_at<Tile::consumer_threads>(barrier::consumers_met);  // The stages are free now.
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Tile::rows / quad_lanes; ++i) {
      *reinterpret_cast<float2*>(&block.slice_sums[input_group][row_of(i)][output]) =
          pair_of(totals, i);
    }
    if (cluster_blocks() == 1) {
      ptx::wait_at<Tile::consumer_threads>(barrier::consumers_met);
      add_slices(block);
    } else {
      ptx::sync_cluster();
      add_slices(block);
      ptx::meet_cluster();  // A block's shared memory ends with the block.
    }
  }

 private:
  /// The row and the two sums of a thread's pair number `index`.
  __device__ static int row_of(int index) {
    return index / 2 * 8 + static_cast<int>(threadIdx.x % quad_lanes) * 2 + index % 2;
  }
  __device__ static float2 pair_of(const sums& totals, int index) {
    return {totals[index / 2 * 4 + index % 2], totals[index / 2 * 4 + index % 2 + 2]};
  }

  __device__ void add_slices(const typename Tile::shared& block) const {
    constexpr int row_threads = Tile::outputs / 4;
    constexpr int rows_at_once = Tile::consumer_threads / row_threads;
    // Enough loads in flight to hide their way to another block.
    constexpr int batch =
        Tile::rows >= 8 * rows_at_once ? 4 : divide_up(Tile::rows, 2 * rows_at_once);
    const int output = static_cast<int>(threadIdx.x % row_threads) * 4;
    const int row_step = rows_at_once * cluster_blocks();
    const int rows = output < outputs_ ? rows_ : 0;
    const float4 bias = {bias_at(output), bias_at(output + 1), bias_at(output + 2),
                         bias_at(output + 3)};
    for (int first =
             static_cast<int>(threadIdx.x / row_threads) * cluster_blocks() + cluster_rank();
         first < rows; first += batch * row_step) {
      float4 totals[batch];
      WARPSAFE_DETAIL_UNROLL
      for (float4& total : totals) {
        total = bias;
      }
      WARPSAFE_DETAIL_UNROLL_BY(2)
      for (int rank = 0; rank < cluster_blocks(); ++rank) {
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < batch * Tile::input_groups; ++i) {
          const int row = first + i % batch * row_step;
          const float4 part =
              ptx::load_from_block_if(row < rows,
                                      ptx::shared_address(block.slice_sums[i / batch]) +
                                          (row * (Tile::outputs + 4) + output) * sizeof(float),
                                      rank);
          float4& total = totals[i % batch];
          total = {total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
        }
      }
      with_alignment([&](auto is_aligned) {
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < batch; ++i) {
          const int row = first + i * row_step;
          std::uint16_t* const to = address(row, output);
          store_pair(is_aligned, to, row, output, totals[i].x, totals[i].y);
          store_pair(is_aligned, to + 2, row, output + 2, totals[i].z, totals[i].w);
        }
      });
    }
  }

  [[nodiscard]] __device__ float bias_at(int output) const {
    const auto* const bias = static_cast<const T*>(call_.bias);
    return bias != nullptr && output < outputs_ ? static_cast<float>(bias[first_.output + output])
                                                : 0.0F;
  }

  [[nodiscard]] __device__ std::uint16_t* address(int row, int output) const {
    return static_cast<std::uint16_t*>(call_.y) + (first_.row + row) * call_.y_stride +
           first_.output + output;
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

  template <bool IsAligned>
  __device__ void store_pair(std::bool_constant<IsAligned> /*tag*/, std::uint16_t* to, int row,
                             int output, float first, float second) const {
    const std::uint32_t bits = ptx::round_pair<T>(first, second);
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
