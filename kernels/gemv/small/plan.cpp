#include "gemv/small/plan.h"

#include <warp/detail/attributes.h>
#include <warp/detail/matrix_layouts.h>

#include <algorithm>
#include <cmath>

#include "arguments.h"
#include "gemv/recent_plans.h"
#include "gemv/small/shapes.h"

namespace warp::detail::small {
namespace {

constexpr plan no_plan{0, 0, INFINITY};

/// The kernels count weights in 32 bits.
bool fits_indices(const gemv_problem& problem) {
  const weights_4bit& weights = problem.weights;
  return weights.inputs > 0 && weights.outputs > 0 && weights.outputs <= max_inputs &&
         weights.outputs * weights.inputs <= 2 * max_inputs && problem.x.rows > 0 &&
         (problem.x.rows == 1 || problem.x.stride <= max_inputs);
}

float count(std::int64_t total, std::int64_t each) {
  return static_cast<float>(divide_up(total, each));
}

// Microseconds, fitted to 6 x 12 sizes of layer, 1 to 16 rows and every shape on an H100. The model
// is within 9% on average.
namespace fine {

constexpr float launching = 1.09F;
constexpr float awaiting_a_step = 0.288F;
// For each block of a compute unit.
constexpr float starting = 0.122F;
constexpr float shuffling_a_sum = 0.00367F;
constexpr float loading_a_unit = 0.0427F;
constexpr float loading_a_word_of_x = 0.00303F;
constexpr float multiplying = 0.00139F;

/// A block that is alone on its unit hides none of its own latencies.
constexpr float idle_blocks = 0.5F;
constexpr int usual_units = 128;

/// With more terms in a thread's sum, fp32's error would pass that of a dense product, which is
/// least for few rows.
constexpr int longest_sum(std::int64_t rows) { return rows <= 4 ? 32 : 64; }

float microseconds_of(const gemv_problem& problem, const fine_shape& block, int unit,
                      int part_shift) {
  const int block_outputs = (fine_threads >> part_shift) * block.outputs;
  const float unit_blocks = std::ceil(count(problem.weights.outputs, block_outputs) *
                                      count(problem.x.rows, block.rows) / usual_units);
  const float steps = count(problem.weights.inputs, (unit * block.depth) << part_shift);
  const auto sums = static_cast<float>(block.outputs * block.rows);
  const auto words_of_x = static_cast<float>(block.rows * (unit > 1 ? packet::word_count : 1));
  const float each_unit = static_cast<float>(block.outputs) * loading_a_unit +
                          words_of_x * loading_a_word_of_x +
                          sums * static_cast<float>(unit) * multiplying;
  const float each_block = starting + steps * static_cast<float>(block.depth) * each_unit +
                           sums * static_cast<float>(std::min(part_shift, 5)) * shuffling_a_sum;
  return launching + steps * awaiting_a_step + (unit_blocks + idle_blocks) * each_block;
}

plan fastest_plan(const gemv_problem& problem, int bytes, bool in_packets) {
  // A launch has at most as many rows as the grid's y holds of the shifted tile.
  constexpr int most_rows_in_low_tiles = 1024;
  const int most_terms = longest_sum(problem.x.rows);
  plan best = no_plan;
  for (int shape = 0; shape < fine_shape_count(bytes); ++shape) {
    const fine_shape& block = fine_shapes[shape];
    if (block.in_packets != in_packets ||
        (block.rows < shifted_tile_rows && problem.x.rows > most_rows_in_low_tiles)) {
      continue;
    }
    for (int shift = __builtin_ctz(block.least_parts()); 1 << shift <= fine_threads; ++shift) {
      if (1 << shift < fine_threads && problem.weights.inputs > most_terms << shift) {
        continue;
      }
      const float microseconds = microseconds_of(problem, block, block.unit(bytes), shift);
      best = microseconds < best.microseconds ? plan{shape, shift, microseconds} : best;
    }
  }
  return best;
}

}  // namespace fine

// Microseconds, fitted to 6 x 4 sizes of layer, 1 to 1024 rows and every shape on an H100. The
// model is within 5% on average.
namespace shallow {

constexpr float launching = 1.24F;
constexpr float awaiting_a_step = 0.426F;
constexpr float awaiting_a_chunk = 0.0485F;
// For each block of a compute unit.
constexpr float decoding_a_chunk = 0.0602F;
constexpr float multiplying_a_tile = 0.0505F;
constexpr float storing_a_row = 0.00435F;

// What an unaligned call adds to those, and an x that is not in packets. Fitted to 6 x 8 sizes.
constexpr float awaiting_a_shifted_chunk = 0.0516F;
constexpr float shifting_a_chunk = 0.134F;
constexpr float awaiting_a_gathered_chunk = 0.128F;
constexpr float gathering_a_tile = 0.0395F;

constexpr int most_inputs = 256;

float microseconds_of(const gemv_problem& problem, const shallow_shape& block, int units) {
  const std::int64_t rows = std::int64_t{block.row_tiles} * matrix_size;
  const float unit_blocks =
      std::ceil(count(problem.weights.outputs, std::int64_t{shallow_waves} * matrix_size) *
                count(problem.x.rows, rows) / static_cast<float>(units));
  const float chunks = count(problem.weights.inputs, weights_per_chunk);
  const float shifted = block.is_aligned ? 0 : 1;
  const float gathered = problem.x_is_in_packets ? 0 : 1;
  const float each_tile = multiplying_a_tile + gathered * gathering_a_tile;
  const float each_chunk = decoding_a_chunk + shifted * shifting_a_chunk +
                           static_cast<float>(block.row_tiles) * each_tile;
  const float each_block =
      chunks * each_chunk + static_cast<float>(std::min(rows, problem.x.rows)) * storing_a_row;
  const float each_wait =
      awaiting_a_chunk + shifted * awaiting_a_shifted_chunk + gathered * awaiting_a_gathered_chunk;
  return launching + std::ceil(chunks / static_cast<float>(block.depth)) * awaiting_a_step +
         chunks * each_wait + unit_blocks * each_block;
}

}  // namespace shallow
}  // namespace

plan fastest_fine_plan(dtype type, const gemv_problem& problem) {
  if (!fits_indices(problem)) {
    return no_plan;
  }
  const int bytes = element_bytes(type);
  const bool in_packets = problem.packed_is_aligned && problem.x_is_in_packets;
  static recent_plans<plan> recent;
  return recent.get(
      {problem.x.rows, problem.weights.outputs, problem.weights.inputs, bytes, in_packets ? 1 : 0},
      [&] { return fine::fastest_plan(problem, bytes, in_packets); });
}

plan fastest_shallow_plan(const gemv_problem& problem, const device& current) {
  plan best = no_plan;
  if (problem.weights.inputs > shallow::most_inputs || !fits_indices(problem)) {
    return best;
  }
  for (int shape = 0; shape < shallow_shape_count; ++shape) {
    if (shallow_shapes[shape].is_aligned != problem.is_aligned) {
      continue;
    }
    const float microseconds =
        shallow::microseconds_of(problem, shallow_shapes[shape], current.compute_units);
    best = microseconds < best.microseconds ? plan{shape, 0, microseconds} : best;
  }
  return best;
}

}  // namespace warp::detail::small
