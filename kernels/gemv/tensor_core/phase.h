// How the kernel takes rows that do not start a chunk, without shifting a weight.
//
// Such rows repeat: with K = 80, every other one starts 16 weights into a chunk. The outputs that
// start alike make a phase, and blockIdx.z selects one. Its rows are taken as the whole chunks that
// they touch, each with one scale. x is shifted to match, and is zero opposite the neighbours:
//
//   chunks     |       0       |       1       |       2       |       3       |       4       |
//   weights    | output 0                              | output 1                              |
//   phase 0    | x                                     | zero  |
//   phase 1                                    | zero  | x                                     |
#pragma once

#include "gemv/problem.h"
#include "gemv/tensor_core/tile.h"

namespace warp::detail::tensor_core {

struct phase {
  int index = 0;
  int shift = 0;  ///< log2 of the number of phases.
  int outputs;
  int chunks;    ///< In a row.
  int lead = 0;  ///< The weights of a row's first chunk that come before the row.
  unsigned first_chunk = 0;
  unsigned pitch;  ///< In chunks, from one of its outputs to the next.

  template <class Tile>
  __device__ static phase of_block(const operands& call) {
    phase own{0, 0, call.outputs, call.chunks, 0, 0, static_cast<unsigned>(call.chunks)};
    if constexpr (Tile::has_phases) {
      const unsigned whole = static_cast<unsigned>(call.inputs) / weights_per_chunk;
      const unsigned rest = static_cast<unsigned>(call.inputs) % weights_per_chunk;
      own.index = static_cast<int>(blockIdx.z);
      own.shift = call.phase_shift;
      own.outputs = ((call.outputs - 1 - own.index) >> own.shift) + 1;
      own.lead = static_cast<int>(blockIdx.z * rest % weights_per_chunk);
      own.chunks =
          static_cast<int>(whole + (own.lead + rest + weights_per_chunk - 1) / weights_per_chunk);
      own.first_chunk = blockIdx.z * whole + blockIdx.z * rest / weights_per_chunk;
      own.pitch = (whole << own.shift) + (rest << own.shift) / weights_per_chunk;
    }
    return own;
  }

  /// Outputs past the end repeat the last one, and are dropped when storing.
  [[nodiscard]] __device__ unsigned row_start(int output) const {
    return first_chunk + static_cast<unsigned>(min(output, outputs - 1)) * pitch;
  }

  [[nodiscard]] __device__ unsigned in_layer(unsigned output) const {
    return (output << shift) + index;
  }
};

}  // namespace warp::detail::tensor_core
