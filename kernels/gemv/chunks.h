// A chunk is 32 consecutive weights of one row: one packet's worth, and what a lane takes at a
// time. It is loaded, then consumed a word of 8 weights at a time.
#pragma once

#include <cstdint>

#include "gemv/problem.h"
#include "instructions.h"

namespace warp::detail {

constexpr int weights_per_word = weights_per_chunk / packet::word_count;

/// In shared memory. The 16 code values lie in 16 banks, so no lookup conflicts with another.
struct gemv_tables {
  float code[weights_4bit::code_size];
  float absmax_code[weights_4bit::absmax_code_size];
  float absmax_offset;

  /// A block of one thread for each entry of absmax_code calls this.
  __device__ void fill(const gemv_problem& problem) {
    const weights_4bit& weights = problem.weights;
    if (weights.absmax_offset != nullptr) {
      absmax_code[threadIdx.x] = weights.absmax_code.data[threadIdx.x];
      if (threadIdx.x == 0) {
        absmax_offset = *weights.absmax_offset;
      }
    }
    if (weights.code.data != nullptr) {
      if (threadIdx.x < weights_4bit::code_size) {
        code[threadIdx.x] = weights.code.data[threadIdx.x];
      }
    } else if (threadIdx.x == 0) {
      // Constant indices: a variable one would copy the kernel's arguments to scratch memory.
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < weights_4bit::code_size; ++i) {
        code[i] = problem.code[i];
      }
    }
  }
};

/// Outputs and rows past the end repeat the last one, and are dropped when storing.
__device__ inline std::int64_t clamped(std::int64_t index, std::int64_t count) {
  return index < count ? index : count - 1;
}

template <class T>
__device__ void store_result(const gemv_problem& problem, std::int64_t row, std::int64_t output,
                             float sum) {
  if (problem.bias != nullptr) {
    sum += static_cast<float>(static_cast<const T*>(problem.bias)[output]);
  }
  static_cast<T*>(problem.y.data)[row * problem.y.stride + output] = T(sum);
}

/// A block's scale in two steps, so that its loads can be in flight before the tables exist.
struct pending_scale {
  float absmax;
  std::uint32_t entry;

  __device__ void load(const weights_4bit& weights, std::uint64_t block) {
    if (weights.absmax_offset != nullptr) {
      entry = weights.absmax_8bit.data[block];
      block /= weights_4bit::blocks_per_nested_scale;
    }
    absmax = weights.absmax.data[block];
  }

  [[nodiscard]] __device__ float value(const weights_4bit& weights,
                                       const gemv_tables& tables) const {
    return weights.absmax_offset != nullptr
               ? fmaf(tables.absmax_code[entry], absmax, tables.absmax_offset)
               : absmax;
  }
};

/// Removes the first word. Shifting the others down keeps them in registers in a rolled loop.
__device__ inline std::uint32_t take_word(packet& bytes) {
  const std::uint32_t first = bytes.words[0];
  WARPSAFE_DETAIL_UNROLL
  for (int i = 1; i < packet::word_count; ++i) {
    bytes.words[i - 1] = bytes.words[i];
  }
  return first;
}

/// The code values of a word's nibbles. Masking four at once leaves one instruction an address.
__device__ inline void look_up(std::uint32_t word, const gemv_tables& tables,
                               float (&values)[weights_per_word]) {
  constexpr std::uint32_t byte_offsets = 0x0f0f0f0fU * sizeof(float);
  const std::uint32_t nibbles[2] = {word >> 2 & byte_offsets, word << 2 & byte_offsets};
  const auto* const table = reinterpret_cast<const unsigned char*>(tables.code);
  WARPSAFE_DETAIL_UNROLL
  for (int i = 0; i < weights_per_word; ++i) {
    values[i] = *reinterpret_cast<const float*>(table + extract_byte(nibbles[i % 2], i / 2));
  }
}

/// A chunk that is one packet in memory and lies in one block.
class aligned_chunk {
 public:
  static constexpr bool is_aligned = true;

  __device__ void load(const gemv_problem& problem, std::uint64_t flat_index, int /*remaining*/) {
    bytes_ = load_once(reinterpret_cast<const packet*>(problem.weights.packed.data) +
                       flat_index / weights_per_chunk);
    pending_.load(problem.weights, flat_index >> problem.block_shift);
  }

  __device__ void resolve(const gemv_problem& problem, const gemv_tables& tables) {
    scale_ = pending_.value(problem.weights, tables);
  }

  __device__ void next(const gemv_tables& tables, float (&values)[weights_per_word]) {
    next_unscaled(tables, values);
    WARPSAFE_DETAIL_UNROLL
    for (float& value : values) {
      value *= scale_;
    }
  }

  __device__ void next_unscaled(const gemv_tables& tables, float (&values)[weights_per_word]) {
    look_up(take_word(bytes_), tables, values);
  }

  [[nodiscard]] __device__ const packet& bytes() const { return bytes_; }
  [[nodiscard]] __device__ float scale(int /*side*/) const { return scale_; }

 private:
  packet bytes_;
  pending_scale pending_;
  float scale_;
};

/// A chunk that may start at any nibble, straddle two blocks and run past its row. It is cut from
/// the two packets around it.
class shifted_chunk {
 public:
  static constexpr bool is_aligned = false;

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

  [[nodiscard]] __device__ const packet& bytes() const { return bytes_; }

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
