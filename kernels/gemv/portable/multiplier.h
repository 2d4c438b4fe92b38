// A lane's share of the portable product, in plain fp32 arithmetic.
#pragma once

#include <warp/wave.h>

#include <cstdint>

#include "gemv/portable/step.h"
#include "gemv/sources.h"

namespace warp::detail {

template <class T, int Rows, class Chunk>
class fp32_multiplier {
  using step = lane_step<T, Rows, Chunk>;
  static constexpr int rows_in_flight = Rows < 4 ? Rows : 4;

 public:
  template <int Outputs>
  using source = flat_source<Chunk, Outputs>;
  using tables = gemv_tables;
  /// Scaling a chunk's sum saves a multiplication a weight, but doubles the registers for sums.
  static constexpr bool scales_sums = Chunk::is_aligned && Rows <= 4;

  template <int Lanes>
  __device__ static void fill(wave<Lanes> /*self*/, const gemv_problem& problem, tables& code) {
    code.fill(problem);
  }

  __device__ static void multiply(const gemv_problem& problem, step& loaded, const tables& code,
                                  int input, float (&sums)[Rows][outputs_per_lane]) {
    if (Chunk::is_aligned ||
        (problem.x_is_aligned && problem.x.columns % step::inputs_per_packet == 0)) {
      multiply_words<true>(problem, loaded, code, input, sums);
    } else {
      multiply_words<false>(problem, loaded, code, input, sums);
    }
  }

 private:
  /// `InPackets` promises that the rows of x are whole, aligned packets.
  template <bool InPackets>
  __device__ static void multiply_words(const gemv_problem& problem, step& loaded,
                                        const tables& code, int input,
                                        float (&sums)[Rows][outputs_per_lane]) {
    // With many rows, one word is already enough work to hide the loop.
    [[maybe_unused]] constexpr int unrolled =
        Chunk::is_aligned && Rows <= 4 ? packet::word_count : 1;
    WARPSAFE_DETAIL_UNROLL_BY(unrolled)
    for (int word = 0; word < packet::word_count; ++word) {
      float weights[outputs_per_lane][weights_per_word];
      WARPSAFE_DETAIL_UNROLL
      for (int o = 0; o < outputs_per_lane; ++o) {
        if constexpr (scales_sums) {
          loaded.chunks[o].next_unscaled(code, weights[o]);
        } else {
          loaded.chunks[o].next(code, weights[o]);
        }
      }
      WARPSAFE_DETAIL_UNROLL
      for (int row = 0; row < Rows; ++row) {
        float x[weights_per_word];
        load_inputs<InPackets>(problem, loaded, row, input, word, x);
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

  /// The inputs of one word of the chunk at `input`. Those past the row's end are zero.
  template <bool InPackets>
  __device__ static void load_inputs(const gemv_problem& problem, const step& loaded,
                                     int row_in_tile, int input, int word,
                                     float (&values)[weights_per_word]) {
    const int in_chunk = word * weights_per_word;
    const int remaining = static_cast<int>(problem.x.columns) - input - in_chunk;
    if constexpr (InPackets) {
      WARPSAFE_DETAIL_UNROLL
      for (int first = 0; first < weights_per_word; first += step::inputs_per_packet) {
        const packet inputs =
            Chunk::is_aligned || first < remaining
                ? loaded.packet_of_x(problem, row_in_tile, input, in_chunk + first)
                : packet{};
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < step::inputs_per_packet; ++i) {
          values[first + i] = element(inputs, i);
        }
      }
    } else {
      const T* const x = step::row_of_x(problem, row_in_tile);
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
};

}  // namespace warp::detail
