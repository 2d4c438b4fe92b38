// One wave's share of the tiled product: from a stage in shared memory to its sums.
#pragma once

#include <warp/matrix_core.h>

#include <cstdint>

#include "gemv/chunk_values.h"
#include "gemv/chunks.h"
#include "gemv/code_pairs.h"
#include "gemv/inputs.h"

namespace warp::detail::tiled {

constexpr int thread_packets = 2;

/// What a block holds of the weights at a time. The odd pitches spread the outputs over the banks.
template <int OutputTiles, class Chunk>
struct stage {
  static constexpr int outputs = OutputTiles * matrix_size;
  static constexpr int packets = gemv_threads * thread_packets / outputs;
  static constexpr int chunks = packets / Chunk::packets;
  static constexpr int chunk_size = Chunk::packets * weights_per_chunk;
  static constexpr int sides = Chunk::is_aligned ? 1 : 2;

  packet bytes[outputs][packets + 1];
  float scales[outputs][chunks + 1][sides];
};

template <class T, int OutputTiles, int RowTiles, class Chunk, class Core, int Lanes>
class multiplier {
  using staged = stage<OutputTiles, Chunk>;
  static constexpr int wave_chunks = staged::chunks / (gemv_threads / Lanes);
  static constexpr int chunk_size = staged::chunk_size;
  using values = chunk_values<Core>;
  static constexpr int share = values::share;

  /// Then the registers hold little else.
  static constexpr bool holds_whole_chunks = Core::parts == 1;

 public:
  __device__ multiplier(wave<Lanes> self, const gemv_problem& problem)
      : self_(self), problem_(problem) {
    WARPSAFE_DETAIL_UNROLL
    for (int line = 0; line < Core::lines; ++line) {
      WARPSAFE_DETAIL_UNROLL
      for (int tile = 0; tile < RowTiles; ++tile) {
        const std::int64_t row =
            clamped(place_in_grid(blockIdx.y, RowTiles, tile, line), problem.x.rows);
        x_[tile][line] =
            static_cast<const T*>(problem.x.data) + row * problem.x.stride + first_in_chunk();
      }
      if constexpr (!Chunk::is_aligned) {
        WARPSAFE_DETAIL_UNROLL
        for (int tile = 0; tile < OutputTiles; ++tile) {
          const auto output =
              static_cast<unsigned>(place_in_grid(blockIdx.x, OutputTiles, tile, line));
          first_side_[tile].mark_first(
              line, first_side_size(output * static_cast<unsigned>(problem.weights.inputs)) -
                        first_in_chunk());
        }
      }
    }
  }

  /// The stage starts at input `first` of each row. `IsWhole` promises that it is aligned, and ends
  /// within the row.
  template <bool IsWhole>
  __device__ void add(const staged& current, const code_pairs<T>& pairs, int first) {
    const int first_chunk = wave_index_ * wave_chunks;
    const int start = first + first_chunk * chunk_size;
    if constexpr (IsWhole) {
      add_all(current, pairs, first_chunk, start);
    } else {
      const int remaining = static_cast<int>(problem_.weights.inputs) - start;
      if (!Chunk::is_aligned && problem_.x_is_aligned && remaining >= wave_chunks * chunk_size) {
        add_all(current, pairs, first_chunk, start);
        return;
      }
      WARPSAFE_DETAIL_UNROLL_BY(1)
      for (int i = 0; i < wave_chunks && i * chunk_size < remaining; ++i) {
        add_chunk<Chunk::is_aligned>(current, pairs, first_chunk + i, start + i * chunk_size);
      }
    }
  }

  __device__ void write(int output_tile, int row_tile,
                        float (&by_row)[matrix_size][matrix_size + 1]) const {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Core::lines * Core::columns; ++i) {
      const int line = i / Core::columns;
      const int column = i % Core::columns;
      by_row[Core::column(self_, column)][Core::line(self_, line)] =
          totals_[output_tile][row_tile].values[line][column];
    }
  }

 private:
  [[nodiscard]] __device__ int first_in_chunk() const { return Core::part(self_) * share; }

  [[nodiscard]] __device__ std::int64_t place_in_grid(std::int64_t block, int tiles, int tile,
                                                      int line) const {
    return (block * tiles + tile) * matrix_size + Core::line(self_, line);
  }

  /// Inputs past the row's end are zero.
  template <bool InPackets>
  [[nodiscard]] __device__ values load_x(int tile, int input) const {
    const int remaining = static_cast<int>(problem_.x.columns) - input;
    values x;
    if constexpr (InPackets) {
      WARPSAFE_DETAIL_UNROLL
      for (int line = 0; line < Core::lines; ++line) {
        load_packets(x_[tile][line] + input, x.pairs[line]);
      }
    } else if (input > 0 && remaining >= weights_per_chunk + inputs_per_packet) {
      WARPSAFE_DETAIL_UNROLL
      for (int line = 0; line < Core::lines; ++line) {
        load_from_packets_around(x_[tile][line] + input, x.pairs[line]);
      }
    } else {
      WARPSAFE_DETAIL_UNROLL
      for (int line = 0; line < Core::lines; ++line) {
        load_elements(x_[tile][line] + input, remaining - first_in_chunk(), x.pairs[line]);
      }
    }
    return x;
  }

  [[nodiscard]] __device__ values decode(const staged& current, const code_pairs<T>& pairs,
                                         int tile, int place) const {
    constexpr int words = share / weights_per_word;
    values weights;
    WARPSAFE_DETAIL_UNROLL
    for (int line = 0; line < Core::lines; ++line) {
      const packet& bytes = current.bytes[tile * matrix_size + Core::line(self_, line)][place];
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < share / 2; ++i) {
        const std::uint32_t word = bytes.words[Core::part(self_) * words + i / sizeof word];
        weights.pairs[line][i] = pairs.look_up(word, i % sizeof word);
      }
    }
    return weights;
  }

  __device__ void add_product(const values (&weights)[Chunk::packets],
                              const values (&x)[Chunk::packets], int tile, int side,
                              const float (&scales)[Core::lines],
                              typename Core::sums& total) const {
    typename Core::sums product = {};
    WARPSAFE_DETAIL_UNROLL
    for (int p = 0; p < Chunk::packets; ++p) {
      if constexpr (Chunk::is_aligned) {
        weights[p].multiply_add(self_, x[p], product);
      } else {
        weights[p].one_side(first_side_[tile], side).multiply_add(self_, x[p], product);
      }
    }
    add_scaled<Core>(product, scales, total);
  }

  /// As a call, which the plain core's length invites, this would put the sums in scratch memory.
  template <bool InPackets>
  __device__ __forceinline__ void add_chunk(const staged& current, const code_pairs<T>& pairs,
                                            int chunk, int input) {
    values decoded[OutputTiles][Chunk::packets];
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < OutputTiles * Chunk::packets; ++i) {
      const int tile = i / Chunk::packets;
      const int p = i % Chunk::packets;
      decoded[tile][p] = decode(current, pairs, tile, chunk * Chunk::packets + p);
    }
    WARPSAFE_DETAIL_UNROLL
    for (int row_tile = 0; row_tile < RowTiles; ++row_tile) {
      values x[Chunk::packets];
      WARPSAFE_DETAIL_UNROLL
      for (int p = 0; p < Chunk::packets; ++p) {
        x[p] = load_x<InPackets>(row_tile, input + p * weights_per_chunk);
      }
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < OutputTiles * staged::sides; ++i) {
        const int tile = i / staged::sides;
        const int side = i % staged::sides;
        float scales[Core::lines];
        WARPSAFE_DETAIL_UNROLL
        for (int line = 0; line < Core::lines; ++line) {
          scales[line] = current.scales[tile * matrix_size + Core::line(self_, line)][chunk][side];
        }
        add_product(decoded[tile], x, tile, side, scales, totals_[tile][row_tile]);
      }
      if constexpr ((holds_whole_chunks || !Core::is_native) && RowTiles > 2) {
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < OutputTiles * Core::columns; i += 2) {
          float* const pair = &totals_[i / Core::columns][row_tile].values[0][i % Core::columns];
          settle(pair[0], pair[1]);
        }
      }
    }
  }

  /// Without a branch, the loads of x for several chunks can be in flight at once.
  __device__ void add_all(const staged& current, const code_pairs<T>& pairs, int first_chunk,
                          int start) {
    constexpr bool has_room = !holds_whole_chunks || (RowTiles == 1 && Chunk::is_aligned);
    [[maybe_unused]] constexpr int unrolled =
        Core::is_native && has_room ? divide_up(4, RowTiles * Chunk::packets) : 1;
    WARPSAFE_DETAIL_UNROLL_BY(unrolled)
    for (int i = 0; i < wave_chunks; ++i) {
      add_chunk<true>(current, pairs, first_chunk + i, start + i * chunk_size);
    }
  }

  const wave<Lanes> self_;
  const gemv_problem& problem_;
  /// The broadcast shows the compiler that a wave agrees, so its branches are scalar ones.
  const int wave_index_ = self_.broadcast(self_.index_in_block(), 0);
  const T* x_[RowTiles][Core::lines];
  values first_side_[Chunk::is_aligned ? 1 : OutputTiles];
  typename Core::sums totals_[OutputTiles][RowTiles] = {};
};

}  // namespace warp::detail::tiled
