// The portable GEMV. A block computes 16 outputs, 64 chunks of each row at a time. Each wave is cut
// into 4 groups, which take 4 outputs each and the same chunks, so that they share their loads of
// x:
//
//                  wave 0         wave 1           (32 lanes; at 64, a group has 16 chunks)
//   outputs  0-3   lanes  0-7     lanes  0-7   ...
//   outputs  4-7   lanes  8-15    lanes  8-15
//   outputs  8-11  lanes 16-23    lanes 16-23
//   outputs 12-15  lanes 24-31    lanes 24-31
//                  chunks 0-7     chunks 8-15
//
// With several rows of x, the groups' lanes alternate instead, and are put in this order to be
// summed.
//
// The 64 partial sums of an output meet in one binary tree, first by shuffle and then through
// shared memory. The tree is the same at either width, so the result's bits are too.
#pragma once

#include <warp/launch.h>

#include <cstdint>

#include "gemv/portable/step.h"

namespace warp::detail {

/// Multiplies `Rows` rows of x, of which blockIdx.y selects the tile. `Multiplier` does a lane's
/// arithmetic, and has the tables for it.
template <class T, int Rows, class Chunk, template <class, int, class> class Multiplier>
struct gemv_body {
  using multiplier = Multiplier<T, Rows, Chunk>;
  using step = lane_step<T, Rows, Chunk>;
  static constexpr int outputs_per_block = groups_per_wave * outputs_per_lane;
  static_assert(portable_step_inputs == gemv_threads / groups_per_wave * weights_per_chunk);
  /// Loads of x then outnumber those of weights, and cost least where neighbours share an address.
  static constexpr bool groups_alternate = Rows > 1;
  static_assert(gemv_threads >= Rows * outputs_per_block, "a thread stores one result");

  gemv_problem problem;

  static constexpr int block_threads(int /*lanes*/) { return gemv_threads; }
  /// Left alone, nvcc spends so many registers on shifted chunks that little hides their latency.
  static constexpr int blocks_per_unit = Chunk::is_aligned ? 0 : 2;

  template <int Lanes>
  struct shared {
    typename multiplier::tables tables;
    float wave_sums[gemv_threads / Lanes][Rows][outputs_per_block];
  };

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self, shared<Lanes>& block) const {
    constexpr int group_lanes = Lanes / groups_per_wave;
    const int lane = self.lane();
    const int group = groups_alternate ? lane % groups_per_wave : lane / group_lanes;
    const int lane_in_group = groups_alternate ? lane / groups_per_wave : lane % group_lanes;
    const int first_output = group * outputs_per_lane;
    const auto inputs = static_cast<int>(problem.weights.inputs);
    int input = (self.index_in_block() * group_lanes + lane_in_group) * weights_per_chunk;

    // The first weights are on their way while the tables are being filled.
    const typename multiplier::template source<outputs_per_block> weights(problem);
    step loaded = {};
    loaded.load(problem, weights, first_output, input);
    multiplier::fill(self, problem, block.tables);
    __syncthreads();

    float sums[Rows][outputs_per_lane] = {};
    while (input < inputs) {
      accumulate(loaded, block.tables, input, sums);
      input += portable_step_inputs;
      loaded.load(problem, weights, first_output, input);
    }

    sum_groups(self, sums, block.wave_sums[self.index_in_block()]);
    __syncthreads();
    store(block.wave_sums);
  }

  template <int Lanes>
  __device__ static void sum_groups(wave<Lanes> self, const float (&sums)[Rows][outputs_per_lane],
                                    float (&totals)[Rows][outputs_per_block]) {
    constexpr int group_lanes = Lanes / groups_per_wave;
    const int group = self.lane() / group_lanes;
    const int lane_in_group = self.lane() % group_lanes;
    WARPSAFE_DETAIL_UNROLL
    for (int row = 0; row < Rows; ++row) {
      WARPSAFE_DETAIL_UNROLL
      for (int o = 0; o < outputs_per_lane; ++o) {
        float sum = sums[row][o];
        if constexpr (groups_alternate) {
          sum = self.shuffle(sum, lane_in_group * groups_per_wave + group);
        }
        sum = self.template sum<group_lanes>(sum);
        if (lane_in_group == 0) {
          totals[row][group * outputs_per_lane + o] = sum;
        }
      }
    }
  }

  __device__ void accumulate(step& loaded, const typename multiplier::tables& tables, int input,
                             float (&sums)[Rows][outputs_per_lane]) const {
    WARPSAFE_DETAIL_UNROLL
    for (Chunk& chunk : loaded.chunks) {
      chunk.resolve(problem, tables);
    }
    if constexpr (multiplier::scales_sums) {
      float unscaled[Rows][outputs_per_lane] = {};
      multiplier::multiply(problem, loaded, tables, input, unscaled);
      WARPSAFE_DETAIL_UNROLL
      for (int row = 0; row < Rows; ++row) {
        WARPSAFE_DETAIL_UNROLL
        for (int o = 0; o < outputs_per_lane; ++o) {
          sums[row][o] = fmaf(unscaled[row][o], loaded.chunks[o].scale(0), sums[row][o]);
        }
      }
    } else {
      multiplier::multiply(problem, loaded, tables, input, sums);
    }
  }

  template <int Waves>
  __device__ void store(const float (&wave_sums)[Waves][Rows][outputs_per_block]) const {
    const unsigned row_in_tile = threadIdx.x / outputs_per_block;
    const unsigned output_in_block = threadIdx.x % outputs_per_block;
    const std::int64_t row = std::int64_t{blockIdx.y} * Rows + row_in_tile;
    const std::int64_t output = std::int64_t{blockIdx.x} * outputs_per_block + output_in_block;
    if (row_in_tile >= Rows || row >= problem.y.rows || output >= problem.y.columns) {
      return;
    }
    float sums[Waves];
    WARPSAFE_DETAIL_UNROLL
    for (int w = 0; w < Waves; ++w) {
      sums[w] = wave_sums[w][row_in_tile][output_in_block];
    }
    store_result<T>(problem, row, output, sum_in_pairs(sums));
  }
};

}  // namespace warp::detail
