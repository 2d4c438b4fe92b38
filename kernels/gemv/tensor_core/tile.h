// Which lane has which part of a tile.
//
// A piece is the 32 or 64 weights that share a scale, and a quad of lanes holds one. mma multiplies
// the pieces of 8 quads, twice over, by 8 columns. With fewer rows of x than that, the quads hold
// neighbouring pieces of the same output, the columns hold x for each, and only the products that
// match are kept. With 2 rows, and 4 such segments:
//
//   quad       0 1 2 3   4 5 6 7        column     0 1   2 3   4 5   6 7
//   output     0 0 0 0   1 1 1 1        row of x   0 1   0 1   0 1   0 1
//   segment    0 1 2 3   0 1 2 3        segment     0     1     2     3
//
// Lane t of a quad gets columns 2 t and 2 t + 1, so few lanes have a match. Therefore the columns'
// segments rotate from one group of pieces to the next. After a round of four groups every lane has
// had a match, and one load a lane has brought all of the round's scales.
#pragma once

#include <warp/weights_4bit.h>

#include <cstdint>

#include "gemv/nvidia/pair_table.h"
#include "gemv/nvidia/ptx.h"
#include "gemv/tensor_core/shapes.h"

namespace warp::detail::tensor_core {

constexpr int lanes = ptx::fragment_lanes;
constexpr int quad_lanes = lanes / mma_columns;
constexpr int round_groups = quad_lanes;

/// gemv_problem in few cache lines, since reading it delays the first load.
struct operands {
  const packet* packed;
  const std::uint8_t* absmax_8bit;  ///< Null with plain scales.
  const float* absmax_code;
  int outputs;
  int chunks;  ///< The most that a row touches.
  int slices;
  int block_bands;
  int longer_blocks;  ///< The first blocks, which have one band more.
  std::uint8_t chunk_to_block_shift;
  bool is_dependent;
  std::uint8_t phase_shift;
  bool x_is_in_packets;  ///< Whole and aligned ones, in every phase.
  const float* absmax_offset;
  const float* absmax;
  const std::uint16_t* x;
  int rows;
  unsigned x_stride;
  int inputs;
  unsigned whole_chunks;  ///< In all of the weights.
  unsigned last_bytes;    ///< After those.
  const float* custom_code;
  const void* bias;
  void* y;
  std::int64_t y_stride;
  code_bits code;
};

/// A piece has one chunk or two.
template <int Shape, int PieceChunks>
struct tile {
  static constexpr int rows = shapes[Shape].rows;
  static constexpr int warps = shapes[Shape].warps;
  static constexpr int blocks_per_unit = shapes[Shape].blocks_per_unit;
  static constexpr int outputs = shapes[Shape].band_outputs();
  static constexpr int chunks = shapes[Shape].slice_chunks();
  static constexpr int piece_chunks = PieceChunks;
  static constexpr int threads = warps * lanes;
  /// Only then may K and x have any size and alignment.
  static constexpr bool has_phases = PieceChunks == 1;

  /// The rows of x in one mma, and also the outputs in each half of its other operand.
  static constexpr int mma_rows = outputs / 2;
  static constexpr int column_sets = rows / mma_rows;
  static constexpr int segments = mma_columns / mma_rows;
  static constexpr int group_chunks = segments * PieceChunks;
  static constexpr int groups = chunks / group_chunks;
  static constexpr int rounds = groups / round_groups;
  /// The columns' segments move by this many for each group.
  static constexpr int rotation = rows == 1 ? 2 : 1;
  /// The lanes of a quad that have a match at once, and so the matches that each has in a round.
  static constexpr int matches = divide_up(mma_rows, 2);
  static constexpr int match_groups = round_groups / matches;

  /// Element i is of the lane's column i % 2 and of the quad's output in half i / 2.
  using sums = float[column_sets][4];

  /// A warp's copy of its tile. The padding spreads a group's outputs over the banks.
  using slot = packet[outputs][chunks + group_chunks % (lanes / packet::word_count)];

  /// The sums of the block's bands follow this.
  struct shared {
    pair_table code;
    slot slots[warps];
    float absmax_code[weights_4bit::absmax_code_size];
  };
  static_assert(sizeof(shared) <= shapes[Shape].fixed_bytes());

  __device__ static int lane() { return static_cast<int>(threadIdx.x % lanes); }
  __device__ static int quad() { return static_cast<int>(threadIdx.x % lanes / quad_lanes); }
  __device__ static int lane_in_quad() { return static_cast<int>(threadIdx.x % quad_lanes); }
  __device__ static int segment() { return quad() & (segments - 1); }
  __device__ static int output(int half) {
    return half * mma_rows + static_cast<int>(threadIdx.x % lanes / quad_lanes / segments);
  }

  /// Of each `match_groups` groups, the one in which this lane has its match.
  __device__ static int own_group() {
    return (lane_in_quad() / matches - segment() / rotation) & (match_groups - 1);
  }

  /// Where the piece starts whose scale this lane loads.
  __device__ static int scaled_chunk(int round) {
    const int group =
        round * round_groups + (lane_in_quad() & (matches - 1)) * match_groups + own_group();
    return group * group_chunks + segment() * PieceChunks;
  }

  /// Where the piece starts for which this quad's column holds x.
  __device__ static int column_chunk(int group) {
    return group * group_chunks +
           ((quad() / mma_rows - rotation * group) & (segments - 1)) * PieceChunks;
  }
};

/// The bands of this block.
struct band_range {
  int first;
  int count;

  __device__ explicit band_range(const operands& call)
      : first(static_cast<int>(blockIdx.x) * call.block_bands +
              min(static_cast<int>(blockIdx.x), call.longer_blocks)),
        count(call.block_bands + (static_cast<int>(blockIdx.x) < call.longer_blocks ? 1 : 0)) {}
};

}  // namespace warp::detail::tensor_core
