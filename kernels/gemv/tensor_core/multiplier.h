// Multiplies tiles by the x of one slice, which it keeps in registers.
#pragma once

#include "gemv/inputs.h"
#include "gemv/tensor_core/phase.h"

namespace warp::detail::tensor_core {

/// A lane's part of a tile, for the quad's output in each half.
template <class Tile>
struct held_tile {
  struct alignas(Tile::piece_chunks * sizeof(std::uint32_t)) part {
    std::uint32_t words[Tile::piece_chunks];
  };

  part pieces[2][Tile::groups];
  float scales[2][Tile::rounds];
};

template <class T, class Tile>
class multiplier {
 public:
  __device__ multiplier(wave<lanes> self, const pair_table& code) : self_(self), code_(code) {}

  /// Outside the row x is zero, which cancels whatever the slot holds there.
  __device__ void load_x(const operands& call, const phase& own, int slice) {
    const int start = slice * Tile::chunks * weights_per_chunk - own.lead +
                      Tile::lane_in_quad() * Tile::piece_chunks * inputs_per_packet;
    if (!Tile::has_phases || call.x_is_in_packets) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < Tile::column_sets * Tile::groups; ++i) {
        const row_of_x row(call, i / Tile::groups);
        const int input = input_of(start, i % Tile::groups);
        WARPSAFE_DETAIL_UNROLL
        for (int word = 0; word < Tile::piece_chunks; ++word) {
          x_[i / Tile::groups][i % Tile::groups][word] =
              row.has(input) ? reinterpret_cast<const packet*>(row.data + input)[word] : packet{};
        }
      }
    } else {
      load_inner_x(call, start);
      load_ends_of_x(call, start);
    }
  }

  __device__ void add(const held_tile<Tile>& weights, typename Tile::sums& totals) const {
    WARPSAFE_DETAIL_UNROLL
    for (int match = 0; match < Tile::rounds * Tile::matches; ++match) {
      float scales[2];
      WARPSAFE_DETAIL_UNROLL
      for (int half = 0; half < 2; ++half) {
        scales[half] = weights.scales[half][match / Tile::matches];
        if constexpr (Tile::matches > 1) {
          scales[half] = split<Tile::matches>(self_).shuffle(scales[half], match % Tile::matches);
        }
      }
      typename Tile::sums kept = {};
      WARPSAFE_DETAIL_UNROLL
      for (int group = 0; group < Tile::match_groups; ++group) {
        typename Tile::sums products = {};
        multiply(weights, match * Tile::match_groups + group, products);
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < Tile::column_sets * 4; ++i) {
          // Selects between plain values, so that no branch splits the warp between two mma.
          const float product = products[i / 4][i % 4];
          const float earlier = kept[i / 4][i % 4];
          kept[i / 4][i % 4] = group <= Tile::own_group() ? product : earlier;
        }
      }
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < Tile::column_sets * 4; ++i) {
        totals[i / 4][i % 4] = fmaf(kept[i / 4][i % 4], scales[i % 4 / 2], totals[i / 4][i % 4]);
      }
    }
  }

 private:
  /// The one that the lane's column holds in a set. Past the last it is empty.
  struct row_of_x {
    const std::uint16_t* data;
    int size;

    __device__ row_of_x(const operands& call, int set) {
      const unsigned row =
          blockIdx.y * Tile::rows + set * Tile::mma_rows + (Tile::quad() & (Tile::mma_rows - 1));
      data = call.x + std::size_t{row} * call.x_stride;
      size = row < static_cast<unsigned>(call.rows) ? call.inputs : 0;
    }

    [[nodiscard]] __device__ bool has(int input) const {
      return static_cast<unsigned>(input) < static_cast<unsigned>(size);
    }
  };

  __device__ static int input_of(int start, int group) {
    return start + Tile::column_chunk(group) * weights_per_chunk;
  }

  /// Wherever the aligned packets around the lane's inputs lie within the row.
  __device__ void load_inner_x(const operands& call, int start) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Tile::column_sets * Tile::groups; ++i) {
      const row_of_x row(call, i / Tile::groups);
      const int input = input_of(start, i % Tile::groups);
      load_from_packets_around(
          row.data + input, x_[i / Tile::groups][i % Tile::groups][0].words,
          input >= inputs_per_packet && input < row.size - 2 * inputs_per_packet);
    }
  }

  /// A lane's inputs are a chunk apart, so that leaves it at most one packet at each end.
  __device__ void load_ends_of_x(const operands& call, int start) {
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (int end = 0; end < 2; ++end) {
      const int least =
          end == 0 ? inputs_per_packet - weights_per_chunk : call.inputs - 2 * inputs_per_packet;
      const int input = least + ((start - least) & (weights_per_chunk - 1));
      if (input < start || input >= start + Tile::chunks * weights_per_chunk) {
        continue;
      }
      WARPSAFE_DETAIL_UNROLL
      for (int set = 0; set < Tile::column_sets; ++set) {
        const row_of_x row(call, set);
        packet loaded = {};
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < inputs_per_packet; ++i) {
          const std::uint32_t bits = row.has(input + i) ? row.data[input + i] : 0;
          loaded.words[i / 2] |= bits << i % 2 * 16;
        }
        WARPSAFE_DETAIL_UNROLL
        for (int group = 0; group < Tile::groups; ++group) {
          packet& held = x_[set][group][0];
          held = input_of(start, group) == input ? packet(loaded) : packet(held);
        }
      }
    }
  }

  __device__ void multiply(const held_tile<Tile>& weights, int group,
                           typename Tile::sums& products) const {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < 2 * Tile::piece_chunks; ++i) {
      const int word = i / 2;
      const int byte = i % 2 * 2;
      const auto look_up = [&](int half, int index) {
        return code_.look_up(weights.pieces[half][group].words[word], index, self_.lane());
      };
      const packet values = {
          {look_up(0, byte), look_up(1, byte), look_up(0, byte + 1), look_up(1, byte + 1)}};
      WARPSAFE_DETAIL_UNROLL
      for (int set = 0; set < Tile::column_sets; ++set) {
        const packet& x = x_[set][group][word];
        float (&c)[4] = products[set];
        mma_sync<T>(values.words, x.words[byte], x.words[byte + 1], c[0], c[1], c[2], c[3]);
      }
    }
  }

  const wave<lanes> self_;
  const pair_table& code_;
  packet x_[Tile::column_sets][Tile::groups][Tile::piece_chunks];
};

}  // namespace warp::detail::tensor_core
