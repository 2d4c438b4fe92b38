// Which of a run of columns must be overwritten: bit i stands for column `first + i`.
#pragma once

#include <warp/detail/intrinsics.h>

#include <cstdint>
#include <type_traits>

#include "bitmask/problem.h"

namespace warp::detail {

/// The low `count` bits; none below 0 and all above 32.
template <class Index>
__device__ std::uint32_t low_bits(Index count) {
  const Index clamped = count < 0 ? 0 : count;
  return clamped >= tokens_per_word ? ~0U : (1U << clamped) - 1;
}

/// The mask's bits for the 32 tokens from `first`, wherever they exist. `vocab_size` is positive.
template <class Index>
__device__ std::uint32_t mask_bits_from(const std::uint32_t* mask, Index vocab_size, Index first) {
  const auto word_of = [&](Index token) -> std::uint64_t {
    const Index below_end = token < vocab_size ? token : vocab_size - 1;
    return mask[static_cast<std::make_unsigned_t<Index>>(below_end < 0 ? 0 : below_end) /
                tokens_per_word];
  };
  const std::uint64_t window =
      word_of(first + tokens_per_word - 1) << tokens_per_word | word_of(first);
  return static_cast<std::uint32_t>(window >> static_cast<unsigned>(first) % tokens_per_word);
}

/// Column j holds token j. Sizes fit in an int, and the vocabulary is not empty.
struct plain_bits {
  using index = int;

  template <int Count, class Index>
  __device__ static std::uint32_t in_row(const bitmask_problem& problem, Index first) {
    return low_bits(Count) & low_bits(static_cast<Index>(problem.columns) - first) &
           ~low_bits(-first);
  }

  template <int Count, class Index>
  __device__ static std::uint32_t masked(const bitmask_problem& problem, const std::uint32_t* mask,
                                         Index first) {
    const auto vocab_size = static_cast<Index>(problem.vocab_size);
    // A tail that is to be kept was already cut from the row.
    return in_row<Count>(problem, first) &
           ~(mask_bits_from(mask, vocab_size, first) & low_bits(vocab_size - first));
  }
};

/// Any size, and d2t.
struct general_bits {
  using index = std::int64_t;

  template <int Count>
  __device__ static std::uint32_t masked(const bitmask_problem& problem, const std::uint32_t* mask,
                                         index first) {
    const std::uint32_t in_row = plain_bits::in_row<Count>(problem, first);
    if (problem.d2t == nullptr) {
      return problem.vocab_size == 0 ? in_row : plain_bits::masked<Count>(problem, mask, first);
    }
    std::uint32_t result = 0;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Count; ++i) {
      if ((in_row >> i & 1U) != 0) {
        const index token = first + i + problem.d2t[first + i];
        const bool overwrite =
            token >= 0 && token < problem.vocab_size
                ? (mask[token / tokens_per_word] >> token % tokens_per_word & 1U) == 0
                : problem.mask_unknown_tokens;
        result |= (overwrite ? 1U : 0U) << i;
      }
    }
    return result;
  }
};

}  // namespace warp::detail
