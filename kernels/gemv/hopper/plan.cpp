#include "gemv/hopper/plan.h"

#include <warp/detail/attributes.h>

#include <algorithm>
#include <cmath>

#include "gemv/hopper/shapes.h"

namespace warp::detail::hopper {

namespace {

/// Fitted to 15 layers, 8 to 256 rows, every shape and every cluster size on an H100, where it is
/// within 5% on average. Only the order of the results matters.
float microseconds_of(const workload& work, const shape& tile, const plan& chosen,
                      std::int64_t rounds) {
  constexpr float weights_per_microsecond = 5.5e6F;
  const auto spans = divide_up<std::int64_t>(work.inputs, span_steps * tile.step_inputs);
  const auto steps =
      span_steps * divide_up<std::int64_t>(spans, chosen.cluster_blocks * tile.input_groups);
  const float used = static_cast<float>(chosen.tile_outputs) /
                     static_cast<float>(tile.output_groups * group_outputs);
  const float multiplying =
      static_cast<float>(rounds * steps) * tile.step_time * (0.89F + 0.11F * used);
  const float reading = static_cast<float>(work.outputs * work.inputs) / weights_per_microsecond;

  const float sums = static_cast<float>(tile.rows * chosen.tile_outputs) / (128 * 128);
  const float adding_up = chosen.cluster_blocks > 1 ? 1.05F + 3.1F * sums : 0;
  const float start_and_end = 2.5F + 0.36F * sums + adding_up;
  return 0.6F + std::max(multiplying, reading) + static_cast<float>(rounds) * start_and_end;
}

}  // namespace

plan plan_with(const workload& work, const capacity& room, int shape, int cluster_blocks) {
  const hopper::shape& tile = shapes[shape];
  const std::int64_t places = room.blocks[cluster_blocks] / cluster_blocks;
  const int widest = tile.output_groups * group_outputs;
  const int slices = cluster_blocks * tile.input_groups;
  const auto row_tiles = divide_up<std::int64_t>(work.rows, tile.rows);
  const auto tiles_of = [&](int outputs) {
    return row_tiles * divide_up<std::int64_t>(work.outputs, outputs);
  };
  plan result{shape, widest, cluster_blocks, 0, INFINITY};
  // Slices meet in the memory of the stages, so each of their tiles needs blocks of its own. That
  // pays only for a few rounds.
  if (tile.step_inputs != work.step_inputs || places == 0 ||
      (slices > 1 && tiles_of(widest) > (cluster_blocks > 1 ? 4 : 16) * places)) {
    return result;
  }

  const std::int64_t rounds = divide_up(tiles_of(widest), places);
  const std::int64_t columns = rounds * places / row_tiles;
  result.tile_outputs =
      warp_outputs * static_cast<int>(divide_up(work.outputs, columns * warp_outputs));
  const std::int64_t tiles = tiles_of(result.tile_outputs);
  result.clusters = static_cast<int>(slices > 1 ? tiles : std::min(tiles, places));
  result.microseconds = microseconds_of(work, tile, result, rounds);
  return result;
}

plan fastest_plan(const workload& work, const capacity& room) {
  plan best{0, 0, 0, 0, INFINITY};
  for (int shape = 0; shape < shape_count; ++shape) {
    for (int cluster_blocks = 1; cluster_blocks <= max_cluster_blocks; ++cluster_blocks) {
      const plan candidate = plan_with(work, room, shape, cluster_blocks);
      best = candidate.microseconds < best.microseconds ? candidate : best;
    }
  }
  return best;
}

}  // namespace warp::detail::hopper
