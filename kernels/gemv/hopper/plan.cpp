#include "gemv/hopper/plan.h"

#include <warp/detail/attributes.h>

#include <algorithm>
#include <cmath>

#include "gemv/hopper/shapes.h"

namespace warp::detail::hopper {

namespace {

// Microseconds, fitted to 27 layers, 8 to 512 rows and each call's likeliest plans on an H100. The
// model is within 5% on average, and only the order of its results matters.
constexpr float launching = 0.51F;
constexpr float starting_a_block = 2.28F;
constexpr float starting_a_further_tile = 0.693F;
constexpr float meeting_a_cluster = 0.446F;
constexpr float reading_a_million_weights = 0.216F;
// For 128 x 128 sums.
constexpr float storing = 1.16F;
constexpr float adding_up_in_a_block = 0.158F;
constexpr float adding_up_in_a_cluster = 1.71F;
/// The part of a step's time that warps without outputs save.
constexpr float lookup_share = 0.122F;

float microseconds_of(const workload& work, const shape& tile, const plan& chosen,
                      std::int64_t rounds) {
  const int slices = chosen.cluster_blocks * tile.input_groups;
  const auto spans = divide_up<std::int64_t>(work.inputs, span_steps * tile.step_inputs);
  const auto steps = span_steps * divide_up<std::int64_t>(spans, slices);
  const float unused = 1 - static_cast<float>(chosen.tile_outputs) /
                               static_cast<float>(tile.output_groups * group_outputs);
  const float multiplying =
      static_cast<float>(rounds * steps) * tile.step_time * (1 - lookup_share * unused);
  const float reading =
      static_cast<float>(work.outputs * work.inputs) * 1e-6F * reading_a_million_weights;

  const float sums = static_cast<float>(tile.rows * chosen.tile_outputs) / (128 * 128);
  float ending = storing * sums;
  if (chosen.cluster_blocks > 1) {
    ending += meeting_a_cluster + adding_up_in_a_cluster * sums;
  } else if (slices > 1) {
    ending += adding_up_in_a_block * sums;
  }
  const float starting =
      starting_a_block +
      static_cast<float>(rounds - 1) * (slices > 1 ? starting_a_block : starting_a_further_tile);
  return launching + starting + std::max(multiplying, reading) +
         static_cast<float>(rounds) * ending;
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
