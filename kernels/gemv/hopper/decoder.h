// From a stage's packed bytes to wgmma's operand.
//
// Lane t of a quad must supply inputs 2 t and 2 t + 1 of every 8, which is byte t of every word. So
// the whole quad loads the same packets, at half the cost of different ones, and each lane looks up
// its own byte. That leaves x in its natural order, as the copy engine brings it.
#pragma once

#include "gemv/hopper/tile.h"

namespace warp::detail::hopper {

template <class Tile>
class decoder {
  static constexpr int line_bytes = Tile::weight_line_bytes;
  static constexpr int products = Tile::step_inputs / ptx::wgmma_depth;
  using step_weights = typename Tile::step_weights;

 public:
  /// `output` is the quad's first, within the tile. A warp that has none spares the lookups.
  __device__ decoder(const pair_table& code, int output, bool has_outputs)
      : place_(ptx::keep(swizzled(output * line_bytes))),
        selector_(ptx::keep(pair_table::selector(threadIdx.x % quad_lanes))),
        column_(ptx::keep(ptx::shared_address(&code.pairs[0][threadIdx.x % lanes]))),
        has_outputs_(has_outputs) {}

  /// Packet 2 i + j is the step's i-th of the quad's output j.
  __device__ void load(const typename Tile::stage& stage, int step, step_weights& bytes) const {
    const std::uint32_t first = ptx::shared_address(stage.weights) + place_;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < products; ++i) {
      const unsigned offset = i % 2 * line_bytes + (step * products / 2 + i / 2) * sizeof(packet);
      bytes[i] = ptx::load_packet((first ^ swizzled(offset) % line_bytes) + i % 2 * line_bytes);
    }
  }

  /// Replaces those bytes with their code values.
  __device__ void look_up(step_weights& weights) const {
    step_weights values;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < products; ++i) {
      WARPSAFE_DETAIL_UNROLL
      for (int word = 0; word < packet::word_count; ++word) {
        values[i / 2 * 2 + word / 2].words[word % 2 * 2 + i % 2] =
            ptx::load_word_if(has_outputs_, __dp4a(weights[i].words[word], selector_, column_));
      }
    }
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < products; ++i) {
      weights[i] = values[i];
    }
  }

 private:
  /// The copy engine xors a packet's place in its line with the number of its 128 bytes.
  __device__ static constexpr unsigned swizzled(unsigned offset) {
    return offset ^ offset / ptx::swizzled_line_bytes * sizeof(packet) % line_bytes;
  }

  std::uint32_t place_;
  std::uint32_t selector_;
  std::uint32_t column_;
  bool has_outputs_;
};

}  // namespace warp::detail::hopper
