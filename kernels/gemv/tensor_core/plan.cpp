#include "gemv/tensor_core/plan.h"

#include <warp/detail/attributes.h>

#include <algorithm>
#include <cmath>

namespace warp::detail::tensor_core {
namespace {

/// A call, counted in one shape's units.
struct cut {
  std::int64_t passes;
  std::int64_t bands;
  std::int64_t slices;

  cut(const workload& work, const shape& block)
      : passes(divide_up<std::int64_t>(work.rows, block.rows) * work.phases),
        bands(divide_up<std::int64_t>(work.outputs, block.band_outputs())),
        slices(divide_up<std::int64_t>(work.chunks, block.slice_chunks())) {}
};

int most_resident(const device& current, const shape& block) {
  const std::int64_t fitting =
      current.shared_memory_per_unit /
      (block.fixed_bytes() + block.band_bytes() + current.shared_memory_reserved);
  return static_cast<int>(std::clamp<std::int64_t>(fitting, 1, block.blocks_per_unit));
}

/// Each block fills a table of its own, so a unit gets another only if the warps have tiles.
int blocks_per_unit(const cut& work, const device& current, const shape& block) {
  const auto busy = divide_up<std::int64_t>(work.passes * work.bands * work.slices,
                                            std::int64_t{current.compute_units} * block.warps);
  return static_cast<int>(std::min<std::int64_t>(busy, most_resident(current, block)));
}

// Microseconds, fitted to 27 layers, 1 to 128 rows and every shape on an H100. The model is within
// 6% on average, and only the order of its results matters.
constexpr float launching = 1.53F;
constexpr float starting_a_row = 0.0235F;
constexpr float starting_a_warp = 0.0095F;
constexpr float filling_a_table = 0.218F;
constexpr float loading_a_chunk_of_x = 0.00034F;
constexpr float awaiting_a_tile = 0.573F;
constexpr float adding_up_a_byte = 0.0000211F;
// Where x is not in packets. Fitted to 10 layers, and the unpaired tiles to 30.
constexpr float shifting_the_ends_of_x = 0.801F;
constexpr float shifting_a_chunk_of_x = 0.00186F;
constexpr float shifting_a_short_row = 0.896F;
constexpr int short_row_chunks = 32;
// For each other phase that stores into the same sector of y.
constexpr float scattering_a_result = 0.0000777F;
constexpr int sector_results = 16;

float microseconds_of(const cut& counts, const workload& work, const device& current,
                      const shape& block, std::int64_t blocks) {
  const auto unit_blocks = divide_up<std::int64_t>(counts.passes * blocks, current.compute_units);
  const std::int64_t block_bands = divide_up(counts.bands, blocks);
  const std::int64_t unit_bands = counts.passes == 1
                                      ? divide_up<std::int64_t>(counts.bands, current.compute_units)
                                      : unit_blocks * block_bands;
  const auto rounds = divide_up<std::int64_t>(unit_blocks, most_resident(current, block));
  const std::int64_t warp_tiles =
      rounds * divide_up<std::int64_t>(block_bands * counts.slices, block.warps);
  const std::int64_t chunks_of_x = unit_blocks * block.rows * work.chunks;
  const auto times = [](std::int64_t count, float each) {
    return static_cast<float>(count) * each;
  };
  const float tile_time = work.pairs_share_a_scale ? block.tile_time : block.unpaired_tile_time;
  const float shifting = work.x_is_in_packets
                             ? 0
                             : times(rounds, shifting_the_ends_of_x) +
                                   times(chunks_of_x, shifting_a_chunk_of_x) +
                                   (work.chunks < short_row_chunks ? shifting_a_short_row : 0);
  const std::int64_t unit_results = work.rows * work.outputs * work.phases / current.compute_units;
  const float scattering =
      times(unit_results * (std::min(work.phases, sector_results) - 1), scattering_a_result);
  return launching + times(block.rows, starting_a_row) + times(block.warps, starting_a_warp) +
         times(unit_blocks, filling_a_table) + times(chunks_of_x, loading_a_chunk_of_x) + shifting +
         times(warp_tiles, awaiting_a_tile) + times(unit_bands * counts.slices, tile_time) +
         times(unit_bands * block.band_bytes(), adding_up_a_byte) + scattering;
}

}  // namespace

plan plan_with(const workload& work, const device& current, int shape) {
  const tensor_core::shape& block = shapes[shape];
  const cut counts(work, block);
  const int per_unit = blocks_per_unit(counts, current, block);
  const std::int64_t places =
      std::max<std::int64_t>(current.compute_units * per_unit / counts.passes, 1);
  // Where the sums of a block's bands would not fit, the blocks come in several rounds.
  const std::int64_t room =
      current.shared_memory_per_unit / per_unit - current.shared_memory_reserved;
  const std::int64_t most_bands = (room - block.fixed_bytes()) / block.band_bytes();
  if (most_bands < 1) {
    return {shape, 0, 0, INFINITY};
  }
  const std::int64_t blocks =
      std::min(counts.bands, divide_up(counts.bands, places * most_bands) * places);

  std::int64_t bytes = block.fixed_bytes() + divide_up(counts.bands, blocks) * block.band_bytes();
  if (work.is_dependent) {
    // A dependent's blocks go wherever room comes free, and would crowd on the first such units.
    bytes = std::max(bytes, current.shared_memory_per_unit / (std::max(per_unit, 2) + 1));
  }
  return {shape, static_cast<int>(blocks), static_cast<int>(bytes),
          microseconds_of(counts, work, current, block, blocks)};
}

plan fastest_plan(const workload& work, const device& current) {
  plan best{0, 0, 0, INFINITY};
  for (int index = 0; index < shape_count; ++index) {
    // The grid's y holds only so many passes.
    if (shapes[index].rows == shapes[shape_count - 1].rows || work.rows <= current.max_grid_y) {
      const plan candidate = plan_with(work, current, index);
      best = candidate.microseconds < best.microseconds ? candidate : best;
    }
  }
  return best;
}

}  // namespace warp::detail::tensor_core
