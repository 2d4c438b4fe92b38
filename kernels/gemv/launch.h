// Chooses a body for the operands' alignment and the number of rows.
#pragma once

#include <algorithm>
#include <cstdint>

#include "gemv/kernel.h"

namespace warp::detail {

constexpr int max_tile_rows = 16;

/// Uses the smallest of the tile heights that holds every row, else the largest.
template <class T, class Chunk, int Rows, int... Taller>
status launch_tiles(const gemv_problem& problem, stream_t stream) {
  if constexpr (sizeof...(Taller) > 0) {
    if (problem.x.rows > Rows) {
      return launch_tiles<T, Chunk, Taller...>(problem, stream);
    }
  }
  using body = gemv_body<T, Rows, Chunk>;
  return launch(body{problem},
                blocks(divide_up<std::int64_t>(problem.y.columns, body::outputs_per_block),
                       divide_up<std::int64_t>(problem.y.rows, Rows)),
                stream);
}

template <class T>
bool is_packet_aligned(const gemv_problem& problem) {
  const auto addresses = reinterpret_cast<std::uintptr_t>(problem.weights.packed.data) |
                         reinterpret_cast<std::uintptr_t>(problem.x.data) |
                         (problem.x.rows > 1 ? problem.x.stride * sizeof(T) : 0);
  return addresses % sizeof(packet) == 0 && problem.weights.inputs % weights_per_chunk == 0;
}

template <class T>
status launch_gemv(const gemv_problem& problem, stream_t stream) {
  const device* current = nullptr;
  WARPSAFE_TRY(cached_current_device(current));
  const std::int64_t rows_per_launch = current->max_grid_y * max_tile_rows;
  for (std::int64_t first = 0; first < problem.x.rows; first += rows_per_launch) {
    gemv_problem part = problem;
    part.x.rows = part.y.rows = std::min(rows_per_launch, problem.x.rows - first);
    part.x.data = static_cast<const T*>(problem.x.data) + first * problem.x.stride;
    part.y.data = static_cast<T*>(problem.y.data) + first * problem.y.stride;
    WARPSAFE_TRY(is_packet_aligned<T>(part)
                     ? launch_tiles<T, aligned_chunk, 1, 2, 4, 8, max_tile_rows>(part, stream)
                     : launch_tiles<T, shifted_chunk, 1, 4, max_tile_rows>(part, stream));
  }
  return {};
}

}  // namespace warp::detail
