// A packet's worth of weights, wherever they lie.
#pragma once

#include <cstdint>

#include "gemv/chunks.h"

namespace warp::detail {

/// It may start at any nibble, straddle two blocks and run past its row. It is cut from the five
/// words around it, but only when resolved, so that loading waits for nothing.
class shifted_chunk {
 public:
  static constexpr bool is_aligned = false;
  static constexpr int packets = 1;

  /// `remaining` weights are left in the row.
  __device__ void load(const gemv_problem& problem, std::uint64_t flat_index, int remaining) {
    const span<const std::uint8_t> packed = problem.weights.packed;
    const auto skew = reinterpret_cast<std::uintptr_t>(packed.data) % word_bytes;
    lead_ = static_cast<int>((flat_index + 2 * skew) % weights_per_word);
    load_words(packed, (static_cast<std::int64_t>(flat_index) - lead_) / 2);

    in_row_ = remaining < weights_per_chunk ? remaining : weights_per_chunk;
    in_first_block_ = weights_per_chunk - static_cast<int>(flat_index % weights_per_chunk);
    pending_[0].load(problem.weights, flat_index >> problem.block_shift);
    pending_[1].load(problem.weights, (flat_index + in_row_ - 1) >> problem.block_shift);
  }

  __device__ void resolve(const gemv_problem& problem, const gemv_tables& tables) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < packet::word_count; ++i) {
      const std::uint64_t pair =
          std::uint64_t{swap_nibbles(words_[i + 1])} << 32 | swap_nibbles(words_[i]);
      bytes_.words[i] = swap_nibbles(static_cast<std::uint32_t>(pair >> (lead_ * 4 & 31)));
    }
    scales_[0] = pending_[0].value(problem.weights, tables);
    scales_[1] = pending_[1].value(problem.weights, tables);
    // The next load is conditional, so the compiler would keep these in registers until then.
    pending_[0] = pending_[1] = {};
    lead_ = 0;
    WARPSAFE_DETAIL_UNROLL
    for (std::uint32_t& word : words_) {
      word = 0;
    }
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
  static constexpr int word_bytes = sizeof(std::uint32_t);
  static constexpr int word_count = packet::word_count + 1;

  /// Bytes outside the array are zero, and are not read.
  __device__ void load_words(span<const std::uint8_t> packed, std::int64_t start) {
    const auto available = static_cast<int>(clamped(packed.size - start, sizeof words_ + 1));
    const bool has_whole_words = start >= 0 && available % word_bytes == 0;
    const int whole = has_whole_words ? available : 0;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < word_count; ++i) {
      words_[i] = i * word_bytes < whole
                      ? reinterpret_cast<const std::uint32_t*>(packed.data + start)[i]
                      : 0;
    }
    if (has_whole_words) {
      return;
    }
    // The bytes are shifted through, since a variable index would move the words out of registers.
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (int byte = 0; byte < word_count * word_bytes; ++byte) {
      const std::uint32_t last =
          start + byte >= 0 && byte < available ? packed.data[start + byte] : 0;
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < word_count; ++i) {
        words_[i] = words_[i] >> 8 | (i + 1 < word_count ? words_[i + 1] : last) << 24;
      }
    }
  }

  /// Puts a word's nibbles in element order, or back: in memory, even ones are the high halves.
  __device__ static std::uint32_t swap_nibbles(std::uint32_t word) {
    return (word & 0x0f0f0f0fU) << 4 | (word >> 4 & 0x0f0f0f0fU);
  }

  std::uint32_t words_[word_count];
  int lead_;  ///< The weights in those before the chunk's first.
  packet bytes_;
  pending_scale pending_[2];
  float scales_[2];
  int in_row_;
  int in_first_block_;
};

}  // namespace warp::detail
