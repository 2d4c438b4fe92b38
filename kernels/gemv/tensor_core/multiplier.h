// Multiplies tiles by the x of one slice, which it keeps in registers.
#pragma once

#include "gemv/tensor_core/tile.h"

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

  /// Past the row's end x is zero, which cancels whatever the slot holds there.
  __device__ void load_x(const operands& call, int slice) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Tile::column_sets * Tile::groups; ++i) {
      const int set = i / Tile::groups;
      const int group = i % Tile::groups;
      const int row = static_cast<int>(blockIdx.y) * Tile::rows + set * Tile::mma_rows +
                      (Tile::quad() & (Tile::mma_rows - 1));
      const int chunk = slice * Tile::chunks + Tile::column_chunk(group);
      const packet* const source = call.x + (row * call.x_stride + chunk * quad_lanes +
                                             Tile::lane_in_quad() * Tile::piece_chunks);
      WARPSAFE_DETAIL_UNROLL
      for (int word = 0; word < Tile::piece_chunks; ++word) {
        x_[set][group][word] = row < call.rows && chunk < call.chunks ? source[word] : packet{};
      }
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
