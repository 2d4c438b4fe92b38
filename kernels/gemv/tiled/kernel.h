// The product on warp::matrix_core, written once for MFMA, WMMA and mma.
//
// A block computes `OutputTiles` x `RowTiles` tiles of 16 x 16. Its threads bring a stage of chunks
// to shared memory, and each wave multiplies its own few of them by x, for every tile:
//
//   stage     chunks 0-3   chunks 4-7   chunks 8-11   chunks 12-15      (2 output tiles, 64 lanes)
//             wave 0       wave 1       wave 2        wave 3
//
// The lanes that share a line each take a consecutive part of each packet, of the weights and of x
// alike. The code is rounded to T, and the scale applied to the chunk's product in fp32. A chunk
// that straddles two blocks is multiplied twice, with one side masked each time. At the end the
// waves' sums are added in a fixed order.
#pragma once

#include <warp/launch.h>

#include <cstdint>
#include <type_traits>

#include "gemv/sources.h"
#include "gemv/tiled/multiplier.h"

namespace warp::detail::tiled {

template <class T, int OutputTiles, int RowTiles, class Chunk>
struct body {
  using staged = stage<OutputTiles, Chunk>;
  static constexpr int outputs = staged::outputs;
  static constexpr int rows = RowTiles * matrix_size;
  static constexpr int stage_chunks = staged::chunks;
  static constexpr int stage_inputs = stage_chunks * staged::chunk_size;
  static constexpr int thread_chunks = thread_packets / Chunk::packets;
  /// The tallest tile has no registers to spare.
  using source = std::conditional_t<Chunk::is_aligned && RowTiles <= 2,
                                    offset_source<Chunk, outputs>, flat_source<Chunk, outputs>>;

  gemv_problem problem;

  static constexpr int block_threads(int /*lanes*/) { return gemv_threads; }

  template <int Lanes>
  struct shared {
    code_pairs<T> pairs;
    gemv_tables tables;
    union {
      staged current;
      float wave_sums[gemv_threads / Lanes][matrix_size][matrix_size + 1];
    };
  };

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self, shared<Lanes>& block) const {
    const auto inputs = static_cast<int>(problem.weights.inputs);
    const source weights(problem);
    Chunk loaded[thread_chunks] = {};
    load(weights, loaded, 0);
    block.tables.fill(problem);
    __syncthreads();
    block.pairs.fill(self, block.tables);

    multiplier<T, OutputTiles, RowTiles, Chunk, matrix_core<T, Lanes>, Lanes> tiles(self, problem);
    const auto take_stage = [&](int first, auto is_whole) {
      publish(loaded, block.tables, block.current);
      __syncthreads();
      load(weights, loaded, first + stage_inputs);
      tiles.template add<decltype(is_whole)::value>(block.current, block.pairs, first);
      __syncthreads();
    };
    int first = 0;
    if constexpr (Chunk::is_aligned) {
      // With the last stage apart, the loop has no bounds to check and its sums stay in place.
      for (; first + stage_inputs <= inputs; first += stage_inputs) {
        take_stage(first, std::true_type());
      }
      if (first < inputs) {
        take_stage(first, std::false_type());
      }
    } else {
      for (; first < inputs; first += stage_inputs) {
        take_stage(first, std::false_type());
      }
    }
    WARPSAFE_DETAIL_UNROLL
    for (int tile = 0; tile < OutputTiles * RowTiles; ++tile) {
      if (tile > 0) {
        __syncthreads();
      }
      tiles.write(tile % OutputTiles, tile / OutputTiles, block.wave_sums[self.index_in_block()]);
      __syncthreads();
      store(block.wave_sums, tile % OutputTiles, tile / OutputTiles);
    }
  }

  __device__ static int own_chunk() { return static_cast<int>(threadIdx.x % stage_chunks); }
  __device__ static int own_output(int index) {
    return static_cast<int>(threadIdx.x / stage_chunks) + index * (outputs / thread_chunks);
  }

  __device__ void load(const source& weights, Chunk (&loaded)[thread_chunks], int first) const {
    const auto inputs = static_cast<int>(problem.weights.inputs);
    const int input = first + own_chunk() * staged::chunk_size;
    if (input >= inputs) {
      return;
    }
    if constexpr (!Chunk::is_aligned) {
      prefetch_x(input);
    }
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < thread_chunks; ++i) {
      weights.load(loaded[i], own_output(i), input, inputs);
    }
  }

  /// A line holds the inputs of two chunks, so neighbouring threads take different rows.
  __device__ void prefetch_x(int input) const {
    constexpr int rows_at_once = 2 * gemv_threads / stage_chunks;
    WARPSAFE_DETAIL_UNROLL
    for (int first = 0; first < rows; first += rows_at_once) {
      const std::int64_t row =
          std::int64_t{blockIdx.y} * rows + first + 2 * own_output(0) + own_chunk() % 2;
      if (row < problem.x.rows) {
        prefetch(static_cast<const T*>(problem.x.data) + row * problem.x.stride + input);
      }
    }
  }

  __device__ void publish(Chunk (&loaded)[thread_chunks], const gemv_tables& tables,
                          staged& current) const {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < thread_chunks; ++i) {
      loaded[i].resolve(problem, tables);
      WARPSAFE_DETAIL_UNROLL
      for (int p = 0; p < Chunk::packets; ++p) {
        current.bytes[own_output(i)][own_chunk() * Chunk::packets + p] = loaded[i].bytes(p);
      }
      WARPSAFE_DETAIL_UNROLL
      for (int side = 0; side < staged::sides; ++side) {
        current.scales[own_output(i)][own_chunk()][side] = loaded[i].scale(side);
      }
    }
  }

  template <int Waves>
  __device__ void store(const float (&wave_sums)[Waves][matrix_size][matrix_size + 1],
                        int output_tile, int row_tile) const {
    static_assert(gemv_threads == matrix_size * matrix_size, "a thread stores one result");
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
