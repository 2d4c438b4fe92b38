// Chooses a body for the operands' alignment and the number of rows.
#pragma once

#include <cstdint>

#include "gemv/aligned_chunk.h"
#include "gemv/portable/kernel.h"
#include "gemv/portable/multiplier.h"
#include "gemv/shifted_chunk.h"

namespace warp::detail {

/// Uses the smallest of the tile heights that holds the rows, else the largest.
template <class T, class Chunk, template <class, int, class> class Multiplier, int Rows,
          int... Taller>
status launch_tiles(const gemv_problem& problem, stream_t stream) {
  if constexpr (sizeof...(Taller) > 0) {
    if (problem.x.rows > Rows) {
      return launch_tiles<T, Chunk, Multiplier, Taller...>(problem, stream);
    }
  }
  using body = gemv_body<T, Rows, Chunk, Multiplier>;
  return launch(body{problem},
                blocks(divide_up<std::int64_t>(problem.y.columns, body::outputs_per_block),
                       divide_up<std::int64_t>(problem.y.rows, Rows)),
                stream);
}

template <class T>
status launch_portable(const gemv_problem& problem, stream_t stream) {
  return problem.is_aligned
             ? launch_tiles<T, aligned_chunk<1>, fp32_multiplier, 1, 2, 4, 8, max_tile_rows>(
                   problem, stream)
             : launch_tiles<T, shifted_chunk, fp32_multiplier, 1, 4, shifted_tile_rows>(problem,
                                                                                        stream);
}

}  // namespace warp::detail
