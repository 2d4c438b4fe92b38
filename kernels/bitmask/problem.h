#pragma once

#include <warp/token_bitmask.h>

#include <cstdint>

namespace warp::detail {

constexpr int tokens_per_word = 32;  // The mask's format, whatever the wave's width.

/// A checked call, as the kernel reads it. A job applies one mask row to one logits row. What a
/// plain call needs to reach its mask comes first: 48 bytes share one line of NVIDIA's constant
/// cache.
struct bitmask_problem {
  const std::uint32_t* mask;
  std::int64_t mask_stride;
  std::int64_t vocab_size;
  void* logits;
  std::int64_t logits_stride;
  std::int64_t columns;

  std::uint32_t minus_infinity;  ///< Repeated to fill the word.
  int element_bytes;
  std::int64_t rows;
  std::int64_t mask_rows;
  std::int64_t mask_words;
  void* const* logits_pointers;  ///< If set, these two replace `logits`, `mask` and their strides.
  const std::uint32_t* const* mask_pointers;
  std::int64_t jobs;
  const std::int32_t* job_rows;  ///< Each job's logits row. If null, job i has row i.
  const std::int32_t* token_mask;
  const std::int32_t* d2t;
  bool mask_follows_job;  ///< Otherwise the mask row is numbered as the logits row.
  bool mask_unknown_tokens;
};

/// Each checks the arguments of one form of apply_token_bitmask.
status describe_bitmask(dtype type, matrix<void> logits, matrix<const std::uint32_t> mask,
                        const bitmask_options& options, bitmask_problem& problem);
status describe_bitmask(dtype type, const bitmask_row_pointers& pointers,
                        const bitmask_options& options, bitmask_problem& problem);

/// How much of a row a lane takes. Every choice gives the same result.
enum class bitmask_share : std::uint8_t { by_batch_size, elements, one_word, two_words };

status launch_bitmask(const bitmask_problem& problem, bitmask_share share, stream_t stream);

}  // namespace warp::detail
