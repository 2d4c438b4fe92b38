// Launches one plan.
#pragma once

#include "gemv/hopper/kernel.h"
#include "gemv/hopper/plan.h"
#include "gemv/hopper/tensor_map.h"
#include "gemv/operands.h"
#include "gemv/with_shape.h"

namespace warp::detail::hopper {

template <class T>
operands compact(const gemv_problem& problem, const plan& chosen) {
  const weights_4bit& weights = problem.weights;
  const shape& tile = shapes[chosen.shape];
  const bool is_nested = weights.absmax_offset != nullptr;
  auto call = common_operands<T, operands>(problem);
  call.steps = static_cast<int>(weights.inputs / tile.step_inputs);
  call.step_to_block_shift = __builtin_ctz(weights.blocksize / tile.step_inputs);
  call.step_to_absmax_shift =
      call.step_to_block_shift +
      (is_nested ? __builtin_ctz(weights_4bit::blocks_per_nested_scale) : 0);
  call.tile_outputs = chosen.tile_outputs;
  call.row_tiles = divide_up(call.rows, tile.rows);
  call.tile_rows = divide_up(call.rows, call.row_tiles);
  call.tiles = call.row_tiles * divide_up(call.outputs, chosen.tile_outputs);
  return call;
}

template <class Tile>
launch_options options_for(int cluster_blocks, bool is_dependent) {
  return {sizeof(typename Tile::shared), cluster_blocks, is_dependent};
}

template <class T, class Tile>
status launch_tile(const gemv_problem& problem, const plan& chosen, stream_t stream,
                   bool is_dependent) {
  const weights_4bit& weights = problem.weights;
  const matrix<const void>& x = problem.x;
  body<T, Tile> kernel{{}, {}, compact<T>(problem, chosen)};
  WARPSAFE_TRY(encode_map({{weights.packed.data, weights.outputs, weights.inputs / 2},
                           sizeof(std::uint8_t),
                           chosen.tile_outputs,
                           Tile::weight_line_bytes},
                          kernel.weights_map));
  WARPSAFE_TRY(encode_map({{x.data, x.rows, x.columns, x.rows > 1 ? x.stride : x.columns},
                           sizeof(T),
                           kernel.call.tile_rows,
                           line_inputs},
                          kernel.x_map));
  return launch(kernel, blocks(chosen.cluster_blocks, chosen.clusters), stream,
                options_for<Tile>(chosen.cluster_blocks, is_dependent));
}

template <class T>
status launch_plan(const gemv_problem& problem, const plan& chosen, stream_t stream,
                   bool is_dependent) {
  return with_shape<shape_count>(chosen.shape, [&](auto index) {
    return launch_tile<T, tile<decltype(index)::value>>(problem, chosen, stream, is_dependent);
  });
}

}  // namespace warp::detail::hopper
