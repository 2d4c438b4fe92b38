// One wave's share of the tiled product: from a stage in shared memory to its sums.
#pragma once

#include <warp/matrix_core.h>

#include <cstdint>

#include "gemv/chunks.h"

namespace warp::detail::tiled {

constexpr int thread_count = 256;
constexpr int thread_chunks = 2;
constexpr int byte_values = 256;

/// The two code values of each byte. The copies spread the lanes' lookups over the banks; twice as
/// many would leave room for only one block in gfx942's 64 KiB.
constexpr int table_copies = 16;
using pair_copies = std::uint32_t[byte_values][table_copies];

/// What a block holds of the weights at a time. The odd pitches spread the outputs over the banks.
template <int OutputTiles, class Chunk>
struct stage {
  static constexpr int outputs = OutputTiles * matrix_size;
  static constexpr int chunks = thread_count * thread_chunks / outputs;
  static constexpr int sides = Chunk::is_aligned ? 1 : 2;

  packet bytes[outputs][chunks + 1];
  float scales[outputs][chunks + 1][sides];
};

template <class T, int OutputTiles, int RowTiles, class Chunk, class Core, int Lanes>
class multiplier {
  using staged = stage<OutputTiles, Chunk>;
  static constexpr int wave_chunks = staged::chunks / (thread_count / Lanes);
  /// A lane's part of a chunk, in each of its lines.
  static constexpr int share = weights_per_chunk / Core::parts;
  static constexpr int inputs_per_packet = sizeof(packet) / sizeof(T);

  /// Then the registers hold little else.
  static constexpr bool holds_whole_chunks = Core::parts == 1;

  /// That part as 16-bit values. It makes the operands of one or two products.
  struct values {
    std::uint32_t pairs[Core::lines][share / 2];
  };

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
          mark_first_side(place_in_grid(blockIdx.x, OutputTiles, tile, line),
                          first_side_[tile].pairs[line]);
        }
      }
    }
  }

  /// The stage starts at input `first` of each row.
  __device__ void add(const staged& current, const pair_copies& pairs, int first) {
    const int first_chunk = wave_index_ * wave_chunks;
    const int start = first + first_chunk * weights_per_chunk;
    const int remaining = static_cast<int>(problem_.weights.inputs) - start;
    if ((Chunk::is_aligned || problem_.x_is_aligned) &&
        remaining >= wave_chunks * weights_per_chunk) {
      // Without a branch, the loads of x for several chunks can be in flight at once.
      [[maybe_unused]] constexpr int unrolled =
          Core::is_native && !holds_whole_chunks ? 4 / RowTiles : 1;
      WARPSAFE_DETAIL_UNROLL_BY(unrolled)
      for (int i = 0; i < wave_chunks; ++i) {
        add_chunk<true>(current, pairs, first_chunk + i, start + i * weights_per_chunk);
      }
      return;
    }
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (int i = 0; i < wave_chunks && i * weights_per_chunk < remaining; ++i) {
      add_chunk<Chunk::is_aligned>(current, pairs, first_chunk + i, start + i * weights_per_chunk);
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

  /// Every chunk of an output crosses a multiple of 32 in the flat index at the same place.
  __device__ void mark_first_side(std::int64_t output, std::uint32_t (&masks)[share / 2]) const {
    const auto lead =
        static_cast<unsigned>(output) * static_cast<unsigned>(problem_.weights.inputs);
    const int count =
        weights_per_chunk - static_cast<int>(lead % weights_per_chunk) - first_in_chunk();
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < share / 2; ++i) {
      masks[i] = (2 * i < count ? 0xffffU : 0) | (2 * i + 1 < count ? 0xffff0000U : 0);
    }
  }

  /// Inputs past the row's end are zero.
  template <bool InPackets>
  [[nodiscard]] __device__ values load_x(int tile, int input) const {
    values x;
    WARPSAFE_DETAIL_UNROLL
    for (int line = 0; line < Core::lines; ++line) {
      const T* const source = x_[tile][line] + input;
      if constexpr (InPackets) {
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < share / inputs_per_packet; ++i) {
          const packet loaded = reinterpret_cast<const packet*>(source)[i];
          WARPSAFE_DETAIL_UNROLL
          for (int word = 0; word < packet::word_count; ++word) {
            x.pairs[line][i * packet::word_count + word] = loaded.words[word];
          }
        }
      } else {
        const int count = static_cast<int>(problem_.x.columns) - input - first_in_chunk();
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < share / 2; ++i) {
          const std::uint32_t low = 2 * i < count ? source[2 * i].bits : 0;
          const std::uint32_t high = 2 * i + 1 < count ? source[2 * i + 1].bits : 0;
          x.pairs[line][i] = low | high << 16;
        }
      }
    }
    return x;
  }

  [[nodiscard]] __device__ values decode(const staged& current, const pair_copies& pairs, int tile,
                                         int chunk) const {
    constexpr int words = share / weights_per_word;
    const auto copy = static_cast<std::uint32_t>(self_.lane() % table_copies * sizeof pairs[0][0]);
    values weights;
    WARPSAFE_DETAIL_UNROLL
    for (int line = 0; line < Core::lines; ++line) {
      const packet& bytes = current.bytes[tile * matrix_size + Core::line(self_, line)][chunk];
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < share / 2; ++i) {
        const std::uint32_t word = bytes.words[Core::part(self_) * words + i / sizeof word];
        weights.pairs[line][i] = *reinterpret_cast<const std::uint32_t*>(
            reinterpret_cast<const char*>(pairs) +
            scale_byte(word, i % sizeof word, sizeof pairs[0], copy));
      }
    }
    return weights;
  }

  [[nodiscard]] __device__ values one_side(values weights, int tile, int side) const {
    if constexpr (!Chunk::is_aligned) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < Core::lines * share / 2; ++i) {
        const std::uint32_t mask = first_side_[tile].pairs[i / (share / 2)][i % (share / 2)];
        weights.pairs[i / (share / 2)][i % (share / 2)] &= side == 0 ? mask : ~mask;
      }
    }
    return weights;
  }

  __device__ static typename Core::operand operand_of(const values& all, int product) {
    typename Core::operand result;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Core::lines * Core::run / 2; ++i) {
      const int line = i / (Core::run / 2);
      const int word = i % (Core::run / 2);
      result.words[line][word] = all.pairs[line][product * Core::run / 2 + word];
    }
    return result;
  }

  __device__ void add_product(const values& weights, const values& x,
                              const float (&scales)[Core::lines],
                              typename Core::sums& total) const {
    typename Core::sums product = {};
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < share / Core::run; ++i) {
      Core::multiply_add(self_, operand_of(weights, i), operand_of(x, i), product);
    }
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Core::lines * Core::columns; ++i) {
      float& sum = total.values[i / Core::columns][i % Core::columns];
      sum = fmaf(product.values[i / Core::columns][i % Core::columns], scales[i / Core::columns],
                 sum);
    }
  }

  template <bool InPackets>
  __device__ void add_chunk(const staged& current, const pair_copies& pairs, int chunk, int input) {
    values decoded[OutputTiles];
    WARPSAFE_DETAIL_UNROLL
    for (int tile = 0; tile < OutputTiles; ++tile) {
      decoded[tile] = decode(current, pairs, tile, chunk);
    }
    WARPSAFE_DETAIL_UNROLL
    for (int row_tile = 0; row_tile < RowTiles; ++row_tile) {
      const values x = load_x<InPackets>(row_tile, input);
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < OutputTiles * staged::sides; ++i) {
        const int tile = i / staged::sides;
        const int side = i % staged::sides;
        float scales[Core::lines];
        WARPSAFE_DETAIL_UNROLL
        for (int line = 0; line < Core::lines; ++line) {
          scales[line] = current.scales[tile * matrix_size + Core::line(self_, line)][chunk][side];
        }
        add_product(one_side(decoded[tile], tile, side), x, scales, totals_[tile][row_tile]);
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

  const wave<Lanes> self_;
  const gemv_problem& problem_;
  /// The broadcast shows the compiler that a wave agrees, so its branches are scalar ones.
  const int wave_index_ = self_.broadcast(self_.index_in_block(), 0);
  const T* x_[RowTiles][Core::lines];
  values first_side_[Chunk::is_aligned ? 1 : OutputTiles];
  typename Core::sums totals_[OutputTiles][RowTiles] = {};
};

}  // namespace warp::detail::tiled
