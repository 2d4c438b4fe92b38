// A packet's worth of weights, wherever they lie.
#pragma once

#include <cstdint>

#include "gemv/chunks.h"

namespace warp::detail {

/// It may start at any nibble, straddle two blocks and run past its row. It is cut from the two
/// packets around it.
class shifted_chunk {
 public:
  static constexpr bool is_aligned = false;
  static constexpr int packets = 1;

  /// `remaining` weights are left in the row.
  __device__ void load(const gemv_problem& problem, std::uint64_t flat_index, int remaining) {
    const span<const std::uint8_t> packed = problem.weights.packed;
    const auto skew = reinterpret_cast<std::uintptr_t>(packed.data) % sizeof(packet);
    const auto lead = static_cast<int>((flat_index + 2 * skew) % weights_per_chunk);
    const std::int64_t start = (static_cast<std::int64_t>(flat_index) - lead) / 2;
    bytes_ = cut(load_within(packed, start), load_within(packed, start + packet_bytes), lead);

    in_row_ = remaining < weights_per_chunk ? remaining : weights_per_chunk;
    in_first_block_ = weights_per_chunk - static_cast<int>(flat_index % weights_per_chunk);
    pending_[0].load(problem.weights, flat_index >> problem.block_shift);
    pending_[1].load(problem.weights, (flat_index + in_row_ - 1) >> problem.block_shift);
  }

  __device__ void resolve(const gemv_problem& problem, const gemv_tables& tables) {
    scales_[0] = pending_[0].value(problem.weights, tables);
    scales_[1] = pending_[1].value(problem.weights, tables);
  }

  __device__ void next(const gemv_tables& tables, float (&values)[weights_per_word]) {
    look_up(take_word(bytes_), tables, values);
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < weights_per_word; ++i) {
      values[i] = i < in_row_ ? values[i] * (i < in_first_block_ ? scales_[0] : scales_[1]) : 0.0F;
    }
    in_row_ -= weights_per_word;
    in_first_block_ -= weights_per_word;
  }

  [[nodiscard]] __device__ const packet& bytes(int /*index*/) const { return bytes_; }

  /// Side 1 is what follows a multiple of 32 in the flat index. Empty, it has a scale of zero,
  /// since its product of zero would not cancel an infinite one.
  [[nodiscard]] __device__ float scale(int side) const {
    return side == 0 || in_first_block_ < in_row_ ? scales_[side] : 0.0F;
  }

 private:
  static constexpr int packet_bytes = sizeof(packet);

  /// Bytes outside the array are zero, and are not read.
  __device__ static packet load_within(span<const std::uint8_t> packed, std::int64_t start) {
    if (start >= 0 && start + packet_bytes <= packed.size) {
      return *reinterpret_cast<const packet*>(packed.data + start);
    }
    packet result = {};
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (std::int64_t word_start = start; word_start < start + packet_bytes; word_start += 4) {
      std::uint32_t word = 0;
      WARPSAFE_DETAIL_UNROLL_BY(1)
      for (std::int64_t i = word_start + 3; i >= word_start; --i) {
        word = word << 8 | (i >= 0 && i < packed.size ? packed.data[i] : 0U);
      }
      take_word(result);
      result.words[packet::word_count - 1] = word;
    }
    return result;
  }

  /// Puts a word's nibbles in element order, or back: in memory, even ones are the high halves.
  __device__ static std::uint32_t swap_nibbles(std::uint32_t word) {
    return (word & 0x0f0f0f0fU) << 4 | (word >> 4 & 0x0f0f0f0fU);
  }

  /// The 32 weights that start `lead` weights into `low`.
  __device__ static packet cut(const packet& low, const packet& high, int lead) {
    constexpr int count = packet::word_count;
    std::uint32_t words[2 * count];
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) {
      words[i] = low.words[i];
      words[count + i] = high.words[i];
    }
    // Selects rather than a variable index, which would move the array out of registers.
    WARPSAFE_DETAIL_UNROLL
    for (int step = 2; step >= 1; step /= 2) {
      const std::uint32_t moves = (lead / weights_per_word & step) != 0 ? ~0U : 0U;
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < count + step; ++i) {
        words[i] = (words[i + step] & moves) | (words[i] & ~moves);
      }
    }
    packet result;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < count; ++i) {
      const std::uint64_t pair =
          std::uint64_t{swap_nibbles(words[i + 1])} << 32 | swap_nibbles(words[i]);
      result.words[i] =
          swap_nibbles(static_cast<std::uint32_t>(pair >> lead % weights_per_word * 4));
    }
    return result;
  }

  packet bytes_;
  pending_scale pending_[2];
  float scales_[2];
  int in_row_;
  int in_first_block_;
};

}  // namespace warp::detail
