#pragma once

#include <warp/token_bitmask.h>

#include <cstdint>

namespace warp::detail {

constexpr int tokens_per_word = 32;  // The mask's format, whatever the wave's width.

/// A checked call, as the kernel reads it. A job applies one mask row to one logits row.
struct bitmask_problem {
  matrix<void> logits;
  matrix<const std::uint32_t> mask;
  void* const* logits_pointers;  ///< If set, these two replace the matrices' data and stride.
  const std::uint32_t* const* mask_pointers;

  std::int64_t jobs;
  const std::int32_t* job_rows;  ///< Each job's logits row. If null, job i has row i.
  bool mask_follows_job;         ///< Otherwise the mask row is numbered as the logits row.
  const std::int32_t* token_mask;
  const std::int32_t* d2t;

  std::int64_t vocab_size;
  bool mask_unknown_tokens;
};

status launch_bitmask(dtype type, const bitmask_problem& problem, stream_t stream);

}  // namespace warp::detail
