// The warpgroup that keeps the copy engine busy. Each input group has one of its warps.
#pragma once

#include <warp/launch.h>

#include "gemv/hopper/tile.h"

namespace warp::detail::hopper {

constexpr int producer_registers = 24;

/// The consumers wait for a tile's first scales, which is short if those are in the L2 cache.
__device__ inline void prefetch_scales(const operands& call, int first_output) {
  const auto block_at = [&](int output) {
    return static_cast<unsigned>(min(output, call.outputs)) * call.steps >>
           call.step_to_block_shift;
  };
  const unsigned first = block_at(first_output);
  const unsigned end = block_at(first_output + call.tile_outputs);
  if (call.absmax_8bit != nullptr) {
    ptx::prefetch_range(call.absmax_8bit + first, call.absmax_8bit + end);
  } else {
    ptx::prefetch_range(call.absmax + first, call.absmax + end);
  }
}

template <class Tile>
__device__ void produce(wave<lanes> self, const CUtensorMap& weights_map, const CUtensorMap& x_map,
                        const operands& call, typename Tile::shared& block, int input_group) {
  const bool has_ring = input_group < Tile::input_groups;
  if (has_ring && self.lane() < Tile::stages) {
    block.filled[input_group][self.lane()].init(1);
    block.emptied[input_group][self.lane()].init(Tile::output_groups * ptx::warpgroup_warps);
    ptx::mbarrier::publish();
  } else if (input_group == ptx::warpgroup_warps - 1 && self.lane() == 0) {
    block.sums_received.init(1);
    ptx::mbarrier::publish();
  } else if (input_group == 0 && self.lane() == lanes - 1) {
    ptx::prefetch_map(weights_map);
    ptx::prefetch_map(x_map);
  }
  __syncwarp();
  ptx::arrive_at<Tile::threads>(barrier::set_up);
  ptx::give_up_registers<producer_registers>();
  if (!has_ring) {
    return;
  }
  const slice<Tile> spans(call, input_group);
  await_previous_kernel();
  if (!ptx::is_elected()) {
    return;
  }

  constexpr int span_inputs = span_steps * Tile::step_inputs;
  const int stage_bytes =
      call.tile_rows * Tile::stage_inputs * static_cast<int>(sizeof(std::uint16_t)) +
      call.tile_outputs * Tile::weight_line_bytes;
  ring_position<Tile> next(block, input_group);
  bool is_ahead = false;  // Of the consumers, which start on the first tile at the same time.
  for_each_tile<Tile>(call, [&](corner first) {
    if (is_ahead && input_group == 0 && first.row == 0) {
      prefetch_scales(call, first.output);
    }
    is_ahead = true;
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (int input = spans.first * span_inputs; input < spans.end * span_inputs;
         input += Tile::stage_inputs) {
      next.await_room();
      auto& stage = next.stage();
      next.filled().arrive_expecting(stage_bytes);
      ptx::copy_box(stage.weights, weights_map, input / 2, first.output, next.filled());
      WARPSAFE_DETAIL_UNROLL
      for (int box = 0; box < Tile::stage_inputs / line_inputs; ++box) {
        ptx::copy_box(stage.x[box], x_map, input + box * line_inputs, first.row, next.filled());
      }
      next.advance();
    }
  });
}

}  // namespace warp::detail::hopper
