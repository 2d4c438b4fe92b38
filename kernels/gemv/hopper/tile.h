// A shape's sizes, its shared memory, and a block's place in the work.
#pragma once

#include <cstdint>

#include "gemv/hopper/access.h"
#include "gemv/hopper/ptx.h"
#include "gemv/hopper/shapes.h"
#include "gemv/hopper/wgmma.h"
#include "gemv/nvidia/pair_table.h"

namespace warp::detail::hopper {

constexpr int lanes = ptx::fragment_lanes;
/// In wgmma's fragments, four lanes share two outputs. Here those are neighbours.
constexpr int quad_lanes = 4;
constexpr int warp_quads = lanes / quad_lanes;
/// The inputs in one line of a box of x.
constexpr int line_inputs = ptx::swizzled_line_bytes / sizeof(std::uint16_t);
/// A fragment is a warp's sums for this many rows. In lane t of a quad, its element i is of row
/// 2 t + i % 2 and of the quad's output i / 2.
constexpr int fragment_rows = 8;
/// Scales are loaded for this many steps at a time.
constexpr int batch_steps = 16;
static_assert(group_outputs == ptx::wgmma_rows && warp_outputs == 2 * warp_quads);

/// The block's named barriers. Number 0 is that of __syncthreads.
enum barrier : std::uint8_t { set_up = 1, consumers_met, first_turn };

struct operands {
  const float* absmax;
  const std::uint8_t* absmax_8bit;  ///< Null with plain scales.
  const float* absmax_code;
  const float* absmax_offset;
  const float* custom_code;
  int outputs;
  int rows;
  int steps;  ///< In a row of the weights.
  int step_to_block_shift;
  int step_to_absmax_shift;
  int tile_outputs;
  int tile_rows;  ///< Fewer than the shape has, where that spares the slow copies of absent rows.
  int row_tiles;
  int tiles;
  const void* bias;
  void* y;
  std::int64_t y_stride;
  code_bits code;
};

/// A warp's scales: two batches, for each quad and step. The padding spreads the quads over banks.
using warp_scales = float2[2][warp_quads][batch_steps + 2];

template <int Index>
struct tile {
  static constexpr int rows = shapes[Index].rows;
  static constexpr int output_groups = shapes[Index].output_groups;
  static constexpr int input_groups = shapes[Index].input_groups;
  static constexpr int step_inputs = shapes[Index].step_inputs;
  static constexpr int stage_steps = shapes[Index].stage_steps;
  static constexpr int stages = shapes[Index].stages;
  static constexpr bool adds_in_place = shapes[Index].adds_in_place();

  static constexpr int outputs = output_groups * group_outputs;
  static constexpr int stage_inputs = stage_steps * step_inputs;
  static constexpr int weight_line_bytes = stage_inputs / 2;
  static constexpr int consumer_groups = output_groups * input_groups;
  static constexpr int consumer_threads = consumer_groups * ptx::warpgroup_threads;
  static constexpr int threads = consumer_threads + ptx::warpgroup_threads;

  static constexpr int warp_fragments = rows / fragment_rows;
  static constexpr int fragments = outputs / warp_outputs * warp_fragments;

  /// One thread's sums, four of each of its warp's fragments.
  using sums = float[rows / 2];
  /// One thread's weights for a step: an operand for each product.
  using step_weights = packet[step_inputs / ptx::wgmma_depth];

  struct stage {
    std::uint16_t x[stage_inputs / line_inputs][rows][line_inputs];
    std::uint8_t weights[outputs][weight_line_bytes];
  };
  static_assert(sizeof(stage) % ptx::swizzle_period_bytes == 0);

  struct shared {
    union {
      stage ring[input_groups][stages];
      packet slice_sums[input_groups * (fragments + max_cluster_blocks - 1)][lanes];
    };
    pair_table code;
    warp_scales scales[consumer_threads / lanes];
    float absmax_code[weights_4bit::absmax_code_size];
    ptx::mbarrier filled[input_groups][stages];
    ptx::mbarrier emptied[input_groups][stages];
    ptx::mbarrier sums_received;
  };
};

/// The first of the two outputs of this thread's quad.
__device__ inline int quad_output(int warp_output) {
  return warp_output + static_cast<int>(threadIdx.x % lanes / quad_lanes) * 2;
}

/// A thread's part of one fragment, plus a term for each of its outputs.
template <int Count>
__device__ float4 fragment_of(const float (&sums)[Count], int index, float2 added) {
  const float* const own = sums + 4 * index;
  return {own[0] + added.x, own[1] + added.x, own[2] + added.y, own[3] + added.y};
}

/// The grid's x is the rank in a cluster, and its y the cluster.
__device__ inline int cluster_rank() { return static_cast<int>(blockIdx.x); }
__device__ inline int cluster_blocks() { return static_cast<int>(gridDim.x); }

/// The spans of each row that one input group of this block multiplies.
template <class Tile>
struct slice {
  int first;
  int end;

  __device__ slice(const operands& call, int input_group) {
    const auto spans = divide_up<unsigned>(call.steps, span_steps);
    const unsigned count = cluster_blocks() * Tile::input_groups;
    const unsigned index = cluster_rank() * Tile::input_groups + input_group;
    first = static_cast<int>(index * spans / count);
    end = static_cast<int>((index + 1) * spans / count);
  }
};

struct corner {
  int output;
  int row;
};

/// Calls `visit(corner)` for the tiles of this block. Those with the same weights run side by side.
template <class Tile, class Visit>
__device__ void for_each_tile(const operands& call, Visit visit) {
  const auto row_tiles = static_cast<unsigned>(call.row_tiles);
  unsigned index = blockIdx.y;
  do {
    visit(corner{static_cast<int>(index / row_tiles) * call.tile_outputs,
                 static_cast<int>(index % row_tiles) * call.tile_rows});
    index += gridDim.y;
  } while (Tile::input_groups == 1 && index < static_cast<unsigned>(call.tiles));
}

/// A position among one input group's stages.
template <class Tile>
class ring_position {
 public:
  __device__ ring_position(typename Tile::shared& block, int input_group)
      : stages_(block.ring[input_group]),
        filled_(block.filled[input_group]),
        emptied_(block.emptied[input_group]) {}

  __device__ void advance() {
    if (++slot_ == Tile::stages) {
      slot_ = 0;
      parity_ ^= 1;
    }
  }

  [[nodiscard]] __device__ typename Tile::stage& stage() const { return stages_[slot_]; }
  [[nodiscard]] __device__ ptx::mbarrier& filled() const { return filled_[slot_]; }
  [[nodiscard]] __device__ ptx::mbarrier& emptied() const { return emptied_[slot_]; }
  __device__ void await_data() const { filled().wait(parity_); }
  /// A new barrier counts as having just ended an odd phase, so the first round does not wait.
  __device__ void await_room() const { emptied().wait(parity_ ^ 1); }

 private:
  typename Tile::stage* stages_;
  ptx::mbarrier* filled_;
  ptx::mbarrier* emptied_;
  int slot_ = 0;
  int parity_ = 0;
};

}  // namespace warp::detail::hopper
