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

#include "gemv/chunks.h"

namespace warp::detail {

/// Multiplies `Rows` rows of x, of which blockIdx.y selects the tile.
template <class T, int Rows, class Chunk>
struct gemv_body {
  static constexpr int thread_count = 256;
  static constexpr int groups_per_wave = 4;
  static constexpr int outputs_per_lane = 4;
  static constexpr int outputs_per_block = groups_per_wave * outputs_per_lane;
  static constexpr int inputs_per_step = thread_count / groups_per_wave * weights_per_chunk;
  /// Scaling a chunk's sum saves a multiplication a weight, but doubles the registers for sums.
  static constexpr bool scales_sums = Chunk::is_aligned && Rows <= 4;
  /// One row of x is small enough to be loaded with the weights, which hides its latency.
  static constexpr bool holds_x = Chunk::is_aligned && Rows == 1;
  /// Loads of x then outnumber those of weights, and cost least where neighbours share an address.
  static constexpr bool groups_alternate = Rows > 1;
  static constexpr int rows_in_flight = Rows < 4 ? Rows : 4;
  static constexpr int inputs_per_packet = sizeof(packet) / sizeof(T);
  static_assert(thread_count == weights_4bit::absmax_code_size, "a thread loads one table entry");
  static_assert(thread_count >= Rows * outputs_per_block, "a thread stores one result");

  gemv_problem problem;

  static constexpr int block_threads(int /*lanes*/) { return thread_count; }

  /// What a lane has on its way from memory.
  struct step {
    Chunk chunks[outputs_per_lane];
    packet x[holds_x ? weights_per_chunk / inputs_per_packet : 1];
  };

  template <int Lanes>
  struct shared {
    gemv_tables tables;
    float wave_sums[thread_count / Lanes][Rows][outputs_per_block];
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
    step loaded = {};
    load(loaded, first_output, input);
    block.tables.fill(problem);
    __syncthreads();

    float sums[Rows][outputs_per_lane] = {};
    while (input < inputs) {
      accumulate(loaded, block.tables, input, sums);
      input += inputs_per_step;
      load(loaded, first_output, input);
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

  __device__ void load(step& loaded, int first_output, int input) const {
    const auto inputs = static_cast<int>(problem.weights.inputs);
    if (input >= inputs) {
      return;
    }
    WARPSAFE_DETAIL_UNROLL
    for (int o = 0; o < outputs_per_lane; ++o) {
      const std::int64_t output = clamped(
          std::int64_t{blockIdx.x} * outputs_per_block + first_output + o, problem.weights.outputs);
      loaded.chunks[o].load(problem, output * inputs + input, inputs - input);
    }
    if constexpr (holds_x) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < weights_per_chunk / inputs_per_packet; ++i) {
        loaded.x[i] = reinterpret_cast<const packet*>(row_of_x(0) + input)[i];
      }
    }
  }

  [[nodiscard]] __device__ const T* row_of_x(int row_in_tile) const {
    const std::int64_t row = clamped(std::int64_t{blockIdx.y} * Rows + row_in_tile, problem.x.rows);
    return static_cast<const T*>(problem.x.data) + row * problem.x.stride;
  }

  /// The inputs of one word of the chunk at `input`. Those past the row's end are zero.
  __device__ void load_inputs(const step& loaded, int row_in_tile, int input, int word,
                              float (&values)[weights_per_word]) const {
    const int in_chunk = word * weights_per_word;
    const T* const x = row_of_x(row_in_tile);
    if constexpr (Chunk::is_aligned) {
      WARPSAFE_DETAIL_UNROLL
      for (int first = 0; first < weights_per_word; first += inputs_per_packet) {
        const packet inputs = holds_x
                                  ? loaded.x[(in_chunk + first) / inputs_per_packet]
                                  : *reinterpret_cast<const packet*>(x + input + in_chunk + first);
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < inputs_per_packet; ++i) {
          values[first + i] = element(inputs, i);
        }
      }
    } else {
      const int remaining = static_cast<int>(problem.x.columns) - input - in_chunk;
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < weights_per_word; ++i) {
        values[i] = i < remaining ? static_cast<float>(x[input + in_chunk + i]) : 0.0F;
      }
    }
  }

  __device__ static float element(const packet& loaded, int index) {
    if constexpr (sizeof(T) == sizeof(std::uint32_t)) {
      return bit_cast<float>(loaded.words[index]);
    } else {
      const auto bits = static_cast<std::uint16_t>(loaded.words[index / 2] >> index % 2 * 16);
      T value;
      value.bits = bits;
      return static_cast<float>(value);
    }
  }

  __device__ void accumulate(step& loaded, const gemv_tables& tables, int input,
                             float (&sums)[Rows][outputs_per_lane]) const {
    WARPSAFE_DETAIL_UNROLL
    for (Chunk& chunk : loaded.chunks) {
      chunk.resolve(problem, tables);
    }
    if constexpr (scales_sums) {
      float unscaled[Rows][outputs_per_lane] = {};
      multiply(loaded, tables, input, unscaled);
      WARPSAFE_DETAIL_UNROLL
      for (int row = 0; row < Rows; ++row) {
        WARPSAFE_DETAIL_UNROLL
        for (int o = 0; o < outputs_per_lane; ++o) {
          sums[row][o] = fmaf(unscaled[row][o], loaded.chunks[o].scale(0), sums[row][o]);
        }
      }
    } else {
      multiply(loaded, tables, input, sums);
    }
  }

  __device__ void multiply(step& loaded, const gemv_tables& tables, int input,
                           float (&sums)[Rows][outputs_per_lane]) const {
    // With many rows, one word is already enough work to hide the loop.
    [[maybe_unused]] constexpr int unrolled =
        Chunk::is_aligned && Rows <= 4 ? packet::word_count : 1;
    WARPSAFE_DETAIL_UNROLL_BY(unrolled)
    for (int word = 0; word < packet::word_count; ++word) {
      float weights[outputs_per_lane][weights_per_word];
      WARPSAFE_DETAIL_UNROLL
      for (int o = 0; o < outputs_per_lane; ++o) {
        if constexpr (scales_sums) {
          loaded.chunks[o].next_unscaled(tables, weights[o]);
        } else {
          loaded.chunks[o].next(tables, weights[o]);
        }
      }
      WARPSAFE_DETAIL_UNROLL
      for (int row = 0; row < Rows; ++row) {
        float x[weights_per_word];
        load_inputs(loaded, row, input, word, x);
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < weights_per_word; ++i) {
          WARPSAFE_DETAIL_UNROLL
          for (int o = 0; o < outputs_per_lane; ++o) {
            sums[row][o] = fmaf(weights[o][i], x[i], sums[row][o]);
          }
        }
        if (row % rows_in_flight == rows_in_flight - 1) {
          WARPSAFE_DETAIL_UNROLL
          for (int i = 0; i < rows_in_flight * outputs_per_lane; i += 2) {
            float* const pair = &sums[row - i / outputs_per_lane][i % outputs_per_lane];
            settle(pair[0], pair[1]);
          }
        }
      }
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
    WARPSAFE_DETAIL_UNROLL
    for (int distance = 1; distance < Waves; distance *= 2) {
      WARPSAFE_DETAIL_UNROLL
      for (int w = 0; w < Waves; w += 2 * distance) {
        sums[w] += sums[w + distance];
      }
    }
    store_result<T>(problem, row, output, sums[0]);
  }
};

}  // namespace warp::detail
