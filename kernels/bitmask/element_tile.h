// For batches too small to fill the memory bus. Storing single logits needs no read of the others,
// which saves one of two trips to memory.
#pragma once

#include <warp/wave.h>

#include <cstdint>

#include "bitmask/problem.h"

namespace warp::detail {

/// `Element` is an unsigned integer of a logit's size: masking needs no arithmetic.
template <class Element>
struct element_tile {
  using element = Element;
  static constexpr int threads = 512;
  static constexpr int lane_columns = 4;
  static constexpr int longest_head = 0;

  const bitmask_problem& problem;
  Element* logits;
  const std::uint32_t* mask;

  template <int Lanes>
  __device__ void apply(wave<Lanes> /*self*/) const {
    const unsigned first = blockIdx.x * (threads * lane_columns) + threadIdx.x;
    const std::uint32_t* const first_word = mask + first / tokens_per_word;
    std::uint32_t words[lane_columns];
    std::uint32_t in_every_word = ~0U;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < lane_columns; ++i) {
      const bool is_known = first + i * threads < static_cast<unsigned>(problem.vocab_size);
      words[i] = is_known ? first_word[i * (threads / tokens_per_word)] : 0U;
      in_every_word &= words[i];
    }
    if (in_every_word == ~0U) {
      return;
    }
    Element* const first_logit = logits + first;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < lane_columns; ++i) {
      if (first + i * threads < static_cast<unsigned>(problem.columns) &&
          (words[i] >> threadIdx.x % tokens_per_word & 1U) == 0) {
        first_logit[i * threads] = static_cast<Element>(problem.minus_infinity);
      }
    }
  }
};

}  // namespace warp::detail
