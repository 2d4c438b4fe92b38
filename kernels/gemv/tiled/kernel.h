// The product on warp::matrix_core, written once for MFMA, WMMA and mma.
//
// A block computes `OutputTiles` x `RowTiles` tiles of 16 x 16. Its threads bring a stage of chunks
// to shared memory, and each wave multiplies its own few of them by x, for every tile:
//
//   stage     chunks 0-3   chunks 4-7   chunks 8-11   chunks 12-15      (2 output tiles, 64 lanes)
//             wave 0       wave 1       wave 2        wave 3
//
// The lanes that share a line each take a consecutive part of the chunk, of the weights and of x
// alike. The code is rounded to T, and the scale applied to the chunk's product in fp32. A chunk
// that straddles two blocks is multiplied twice, with one side masked each time. At the end the
// waves' sums are added in a fixed order.
#pragma once

#include <warp/launch.h>

#include <cstdint>

#include "gemv/tiled/multiplier.h"

namespace warp::detail::tiled {

template <class T, int OutputTiles, int RowTiles, class Chunk>
struct body {
  using staged = stage<OutputTiles, Chunk>;
  static constexpr int outputs = staged::outputs;
  static constexpr int rows = RowTiles * matrix_size;
  static constexpr int stage_chunks = staged::chunks;

  gemv_problem problem;

  static constexpr int block_threads(int /*lanes*/) { return thread_count; }

  template <int Lanes>
  struct shared {
    alignas(packet) pair_copies pairs;
    gemv_tables tables;
    union {
      staged current;
      float wave_sums[thread_count / Lanes][matrix_size][matrix_size + 1];
    };
  };

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self, shared<Lanes>& block) const {
    const auto inputs = static_cast<int>(problem.weights.inputs);
    Chunk loaded[thread_chunks] = {};
    load(loaded, 0);
    block.tables.fill(problem);
    __syncthreads();
    fill_pairs(block.tables, block.pairs);

    multiplier<T, OutputTiles, RowTiles, Chunk, matrix_core<T, Lanes>, Lanes> tiles(self, problem);
    for (int first = 0; first < inputs; first += stage_chunks * weights_per_chunk) {
      publish(loaded, block.tables, block.current);
      __syncthreads();
      load(loaded, first + stage_chunks * weights_per_chunk);
      tiles.add(block.current, block.pairs, first);
      __syncthreads();
    }
    WARPSAFE_DETAIL_UNROLL
    for (int tile = 0; tile < OutputTiles * RowTiles; ++tile) {
      tiles.write(tile % OutputTiles, tile / OutputTiles, block.wave_sums[self.index_in_block()]);
      __syncthreads();
      store(block.wave_sums, tile % OutputTiles, tile / OutputTiles);
      __syncthreads();
    }
  }

  __device__ static int own_chunk() { return static_cast<int>(threadIdx.x % stage_chunks); }
  __device__ static int own_output(int index) {
    return static_cast<int>(threadIdx.x / stage_chunks) + index * (outputs / thread_chunks);
  }

  __device__ void load(Chunk (&loaded)[thread_chunks], int first) const {
    const auto inputs = static_cast<int>(problem.weights.inputs);
    const int input = first + own_chunk() * weights_per_chunk;
    if (input >= inputs) {
      return;
    }
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < thread_chunks; ++i) {
      const std::int64_t output =
          clamped(std::int64_t{blockIdx.x} * outputs + own_output(i), problem.weights.outputs);
      loaded[i].load(problem, output * inputs + input, inputs - input);
    }
  }

  __device__ void publish(Chunk (&loaded)[thread_chunks], const gemv_tables& tables,
                          staged& current) const {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < thread_chunks; ++i) {
      loaded[i].resolve(problem, tables);
      current.bytes[own_output(i)][own_chunk()] = loaded[i].bytes();
      WARPSAFE_DETAIL_UNROLL
      for (int side = 0; side < staged::sides; ++side) {
        current.scales[own_output(i)][own_chunk()][side] = loaded[i].scale(side);
      }
    }
  }

  /// A byte's high nibble is the earlier weight.
  __device__ static void fill_pairs(const gemv_tables& tables, pair_copies& pairs) {
    constexpr int code_size = weights_4bit::code_size;
    constexpr int threads_per_byte = table_copies / packet::word_count;
    const unsigned own = threadIdx.x / threads_per_byte;
    const std::uint32_t later = std::uint32_t{T(tables.code[own % code_size]).bits} << 16;
    WARPSAFE_DETAIL_UNROLL
    for (int first = 0; first < byte_values; first += thread_count / threads_per_byte) {
      const std::uint32_t pair = T(tables.code[(first + own) / code_size]).bits | later;
      reinterpret_cast<packet*>(pairs[first])[threadIdx.x] = {{pair, pair, pair, pair}};
    }
  }

  template <int Waves>
  __device__ void store(const float (&wave_sums)[Waves][matrix_size][matrix_size + 1],
                        int output_tile, int row_tile) const {
    static_assert(thread_count == matrix_size * matrix_size, "a thread stores one result");
    const unsigned row_in_tile = threadIdx.x / matrix_size;
    const unsigned output_in_tile = threadIdx.x % matrix_size;
    const std::int64_t row = std::int64_t{blockIdx.y} * rows + row_tile * matrix_size + row_in_tile;
    const std::int64_t output =
        std::int64_t{blockIdx.x} * outputs + output_tile * matrix_size + output_in_tile;
    if (row < problem.y.rows && output < problem.y.columns) {
      float sum = 0;
      WARPSAFE_DETAIL_UNROLL
      for (int w = 0; w < Waves; ++w) {
        sum += wave_sums[w][row_in_tile][output_in_tile];
      }
      store_result<T>(problem, row, output, sum);
    }
  }
};

}  // namespace warp::detail::tiled
