// A lane's share of the product, two weights at a time: a byte's pair of code values takes one
// load, and its product with two inputs one instruction. Neither is widened to fp32 first.
#pragma once

#include <warp/wave.h>

#include <cstdint>

#include "gemv/code_pairs.h"
#include "gemv/portable/step.h"
#include "gemv/sources.h"

namespace warp::detail {

template <class T, int Rows, class Chunk>
struct pair_multiplier {
  template <int Outputs>
  using source = offset_source<Chunk, Outputs>;
  static constexpr bool scales_sums = true;

  struct tables : gemv_tables {
    code_pairs<T> pairs;
  };

  template <int Lanes>
  __device__ static void fill(wave<Lanes> self, const gemv_problem& problem, tables& code) {
    code.fill(problem);
    __syncthreads();
    code.pairs.fill(self, code);
  }

  __device__ static void multiply(const gemv_problem& problem,
                                  const lane_step<T, Rows, Chunk>& loaded, const tables& code,
                                  int input, float (&sums)[Rows][outputs_per_lane]) {
    WARPSAFE_DETAIL_UNROLL
    for (int word = 0; word < packet::word_count; ++word) {
      packet x[Rows];
      WARPSAFE_DETAIL_UNROLL
      for (int row = 0; row < Rows; ++row) {
        x[row] = loaded.packet_of_x(problem, row, input, word * weights_per_word);
      }
      packet pairs[outputs_per_lane];
      WARPSAFE_DETAIL_UNROLL
      for (int o = 0; o < outputs_per_lane; ++o) {
        WARPSAFE_DETAIL_UNROLL
        for (int byte = 0; byte < packet::word_count; ++byte) {
          pairs[o].words[byte] = code.pairs.look_up(loaded.chunks[o].bytes(0).words[word], byte);
        }
        await_together(pairs[o]);
      }
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < packet::word_count * outputs_per_lane; ++i) {
        const int byte = i / outputs_per_lane;
        const int o = i % outputs_per_lane;
        WARPSAFE_DETAIL_UNROLL
        for (int row = 0; row < Rows; ++row) {
          sums[row][o] =
              add_pair_product<T>(pairs[o].words[byte], x[row].words[byte], sums[row][o]);
        }
      }
    }
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Rows * outputs_per_lane; i += 2) {
      float* const pair = &sums[i / outputs_per_lane][i % outputs_per_lane];
      settle(pair[0], pair[1]);
    }
  }
};

}  // namespace warp::detail
