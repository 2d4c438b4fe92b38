// Chooses a body for the operands' alignment and the number of rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "gemv/aligned_chunk.h"
#include "gemv/portable/kernel.h"
#include "gemv/portable/multiplier.h"
#include "gemv/shifted_chunk.h"

namespace warp::detail {

/// Uses the smallest of the tile heights that holds `rows`, else the largest.
template <class T, class Chunk, template <class, int, class> class Multiplier, int Rows,
          int... Taller>
status launch_tiles(const gemv_problem& problem, std::int64_t rows, stream_t stream) {
  if constexpr (sizeof...(Taller) > 0) {
    if (rows > Rows) {
      return launch_tiles<T, Chunk, Multiplier, Taller...>(problem, rows, stream);
    }
  }
  using body = gemv_body<T, Rows, Chunk, Multiplier>;
  return launch(body{problem},
                blocks(divide_up<std::int64_t>(problem.y.columns, body::outputs_per_block),
                       divide_up<std::int64_t>(problem.y.rows, Rows)),
                stream);
}

/// fp32 has no other path for a small layer or a short row, where tall tiles leave most of a card
/// idle. The bounds are not the device's, so that the result's bits do not depend on it.
template <class T>
std::int64_t rows_in_a_pass(const gemv_problem& problem) {
  constexpr std::int64_t low_tile = 4;
  const std::int64_t rows = problem.x.rows;
  const bool is_small = problem.y.columns * divide_up<std::int64_t>(rows, max_tile_rows) <= 2048;
  const bool is_short = problem.x.columns <= 1024 && rows <= max_tile_rows;
  return std::is_same_v<T, float> && (is_small || is_short) ? std::min(rows, low_tile) : rows;
}

template <class T>
status launch_portable(const gemv_problem& problem, stream_t stream) {
  const std::int64_t rows = rows_in_a_pass<T>(problem);
  return problem.is_aligned
             ? launch_tiles<T, aligned_chunk<1>, fp32_multiplier, 1, 2, 4, 8, max_tile_rows>(
                   problem, rows, stream)
             : launch_tiles<T, shifted_chunk, fp32_multiplier, 1, 4, shifted_tile_rows>(
                   problem, rows, stream);
}

}  // namespace warp::detail
