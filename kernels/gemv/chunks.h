// A chunk is consecutive weights of one row, and what a lane takes at a time. It is loaded, then
// consumed a word of 8 weights at a time. This is what the aligned and the shifted kind share.
#pragma once

#include <cstdint>

#include "gemv/problem.h"
#include "instructions.h"

namespace warp::detail {

constexpr int weights_per_word = weights_per_chunk / packet::word_count;

/// The threads of a block. Each loads one entry of absmax_code.
constexpr int gemv_threads = weights_4bit::absmax_code_size;

/// In shared memory. The 16 code values lie in 16 banks, so no lookup conflicts with another.
struct gemv_tables {
  float code[weights_4bit::code_size];
  float absmax_code[weights_4bit::absmax_code_size];
  float absmax_offset;

  /// The whole block calls this.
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

/// Continues a tree of shuffles, so that where the waves end makes no difference to the bits.
template <int Count>
__device__ float sum_in_pairs(float (&sums)[Count]) {
  WARPSAFE_DETAIL_UNROLL
  for (int distance = 1; distance < Count; distance *= 2) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Count; i += 2 * distance) {
      sums[i] += sums[i + distance];
    }
  }
  return sums[0];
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

}  // namespace warp::detail
