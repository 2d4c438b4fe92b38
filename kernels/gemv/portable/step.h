// What a lane of the portable GEMV has on its way from memory.
#pragma once

#include <cstdint>

#include "gemv/chunks.h"

namespace warp::detail {

constexpr int outputs_per_lane = 4;
constexpr int groups_per_wave = 4;

template <class T, int Rows, class Chunk>
struct lane_step {
  static constexpr int inputs_per_packet = sizeof(packet) / sizeof(T);
  /// One row of x is small enough to be loaded with the weights, which hides its latency.
  static constexpr bool holds_x = Chunk::is_aligned && Rows == 1;

  Chunk chunks[outputs_per_lane];
  packet held_x[holds_x ? weights_per_chunk / inputs_per_packet : 1];

  template <class Source>
  __device__ void load(const gemv_problem& problem, const Source& weights, int first_output,
                       int input) {
    const auto inputs = static_cast<int>(problem.weights.inputs);
    if (input >= inputs) {
      return;
    }
    WARPSAFE_DETAIL_UNROLL
    for (int o = 0; o < outputs_per_lane; ++o) {
      weights.load(chunks[o], std::int64_t{first_output} + o, input, inputs);
    }
    if constexpr (holds_x) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < weights_per_chunk / inputs_per_packet; ++i) {
        held_x[i] = reinterpret_cast<const packet*>(row_of_x(problem, 0) + input)[i];
      }
    } else if constexpr (!Chunk::is_aligned) {
      // The wave's groups have the same inputs, and each asks for some of the rows.
      WARPSAFE_DETAIL_UNROLL
      for (int row = 0; row < Rows; row += groups_per_wave) {
        prefetch(row_of_x(problem, (row + first_output / outputs_per_lane) % Rows) + input);
      }
    }
  }

  /// The inputs from `in_chunk` on, of the aligned chunk at `input`.
  [[nodiscard]] __device__ packet packet_of_x(const gemv_problem& problem, int row_in_tile,
                                              int input, int in_chunk) const {
    if constexpr (holds_x) {
      return held_x[in_chunk / inputs_per_packet];
    } else {
      return *reinterpret_cast<const packet*>(row_of_x(problem, row_in_tile) + input + in_chunk);
    }
  }

  [[nodiscard]] __device__ static const T* row_of_x(const gemv_problem& problem, int row_in_tile) {
    const std::int64_t row = clamped(std::int64_t{blockIdx.y} * Rows + row_in_tile, problem.x.rows);
    return static_cast<const T*>(problem.x.data) + row * problem.x.stride;
  }
};

}  // namespace warp::detail
