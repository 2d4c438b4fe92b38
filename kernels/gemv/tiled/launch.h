// Chooses a tile for the operands' alignment and the number of rows.
#pragma once

#include <cstdint>

#include "gemv/tiled/kernel.h"

namespace warp::detail {
namespace tiled {

template <class Body>
status launch_body(const gemv_problem& problem, stream_t stream) {
  return launch(Body{problem},
                blocks(divide_up<std::int64_t>(problem.y.columns, Body::outputs),
                       divide_up<std::int64_t>(problem.y.rows, Body::rows)),
                stream);
}

/// With more rows, x outweighs the weights, and two tiles of outputs share each load of it.
template <class T, class Chunk>
status launch_rows(const gemv_problem& problem, stream_t stream) {
  if (problem.x.rows <= matrix_size) {
    return launch_body<body<T, 1, 1, Chunk>>(problem, stream);
  }
  if constexpr (Chunk::is_aligned) {
    return problem.x.rows <= 2 * matrix_size ? launch_body<body<T, 2, 2, Chunk>>(problem, stream)
                                             : launch_body<body<T, 2, 4, Chunk>>(problem, stream);
  } else {
    return launch_body<body<T, 1, 2, Chunk>>(problem, stream);  // The masks take the registers.
  }
}

}  // namespace tiled

template <class T>
status launch_tiled(const gemv_problem& problem, stream_t stream) {
  return problem.is_aligned ? tiled::launch_rows<T, aligned_chunk>(problem, stream)
                            : tiled::launch_rows<T, shifted_chunk>(problem, stream);
}

}  // namespace warp::detail
