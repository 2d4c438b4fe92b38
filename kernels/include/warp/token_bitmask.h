// Constrained decoding's token bitmask. Plain C++ can include this; link warpsafe::kernels.
#pragma once

#include <warp/backend.h>
#include <warp/dtype.h>
#include <warp/status.h>
#include <warp/views.h>

#include <cstdint>
#include <optional>

namespace warp {

/// What happens to logits whose token lies beyond the vocabulary.
enum class bitmask_tail : std::uint8_t {
  refuse,  ///< A call with such columns is an error, so that the choice is never made silently.
  keep,
  mask,
};

/// The arrays are in device memory, and their values are checked there: see docs/kernels.md.
struct bitmask_options {
  /// How many tokens the mask describes. If unset, as many as its words hold.
  std::optional<std::int64_t> vocab_size;
  bitmask_tail tail = bitmask_tail::refuse;

  /// xgrammar: only these rows change, and entry r applies mask row r to logits row r.
  std::optional<span<const std::int32_t>> indices;
  /// vLLM's compact mask: mask row i applies to logits row row_map[i]. Excludes `indices`.
  std::optional<span<const std::int32_t>> row_map;
  /// TensorRT-LLM: one entry a logits row; zero leaves the row alone.
  std::optional<span<const std::int32_t>> token_mask;
  /// TensorRT-LLM: one entry a column; column j holds token j + d2t[j].
  std::optional<span<const std::int32_t>> d2t;
};

/// TensorRT-LLM's pointer-array form. Both arrays have `rows` entries and are in device memory.
struct bitmask_row_pointers {
  void* const* logits = nullptr;
  const std::uint32_t* const* masks = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;     ///< Logits in each row.
  std::int64_t mask_words = 0;  ///< Words in each mask row.
};

/// Overwrites with minus infinity, in place, each logit whose token has bit 0 in the mask. Token j
/// is bit j % 32 of word j / 32. Other logits keep their bits.
status apply_token_bitmask(dtype type, matrix<void> logits, matrix<const std::uint32_t> mask,
                           const bitmask_options& options, stream_t stream);

status apply_token_bitmask(dtype type, const bitmask_row_pointers& pointers,
                           const bitmask_options& options, stream_t stream);

}  // namespace warp
