// A lane's share of one chunk of an output, on its way to the shallow kernel's matrix core.
#pragma once

#include <cstdint>

#include "gemv/small/operands.h"

namespace warp::detail::small {

/// `Words` words of weights from `in_chunk` on, of the chunk at `input` of a row.
template <int Words>
class aligned_line {
 public:
  static constexpr int sides = 1;

  __device__ void load(const operands& call, unsigned row_start, int input, int in_chunk) {
    const unsigned weight = row_start + input + in_chunk;
    loaded_ = *reinterpret_cast<const whole*>(call.packed + weight / 2);
    scale_ = call.load_scale(weight);
  }

  [[nodiscard]] __device__ std::uint32_t word(int index, unsigned /*row_start*/) const {
    return loaded_.words[index];
  }

  [[nodiscard]] __device__ pending_scale scale(int /*side*/) const { return scale_; }

 private:
  struct alignas(Words * sizeof(std::uint32_t)) whole {
    std::uint32_t words[Words];
  };

  whole loaded_;
  pending_scale scale_;
};

/// The same at any nibble. Side 1 is what follows a multiple of 32 in the flat index. Past the
/// row's end it repeats the last byte, opposite zeros in x.
template <int Words>
class shifted_line {
 public:
  static constexpr int sides = 2;

  __device__ void load(const operands& call, unsigned row_start, int input, int in_chunk) {
    const auto in_row = [&](int place) {
      return row_start + (input + place < call.inputs ? input + place : call.inputs - 1);
    };
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i <= Words * word_bytes; ++i) {
      // The last byte is wanted only for its first nibble.
      bytes_[i] = call.packed[in_row(in_chunk + 2 * i - (i == Words * word_bytes ? 1 : 0)) / 2];
    }
    scales_[0] = call.load_scale(in_row(0));
    scales_[1] = call.load_scale(in_row(weights_per_chunk - 1));
  }

  [[nodiscard]] __device__ std::uint32_t word(int index, unsigned row_start) const {
    const std::uint32_t* const own = bytes_ + index * word_bytes;
    const std::uint32_t even = own[0] | own[1] << 8 | own[2] << 16 | own[3] << 24;
    const std::uint32_t next = even >> 8 | own[word_bytes] << 24;
    return row_start % 2 == 0 ? even : (even & 0x0f0f0f0fU) << 4 | (next >> 4 & 0x0f0f0f0fU);
  }

  [[nodiscard]] __device__ pending_scale scale(int side) const { return scales_[side]; }

 private:
  static constexpr int word_bytes = sizeof(std::uint32_t);

  std::uint32_t bytes_[Words * word_bytes + 1];
  pending_scale scales_[sides];
};

}  // namespace warp::detail::small
