// Chooses a tile for the operands' alignment and the number of rows.
#pragma once

#include <cstdint>

#include "gemv/aligned_chunk.h"
#include "gemv/shifted_chunk.h"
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

/// Two tiles of outputs share each load of x. With one tile of rows, x is light enough that they do
/// so only if every compute unit still gets a block.
template <class T, class Chunk>
status launch_rows(const gemv_problem& problem, const device& current, stream_t stream) {
  if (problem.x.rows <= matrix_size) {
    if constexpr (Chunk::packets > 1) {
      using wide = body<T, 2, 1, Chunk>;
      if (problem.y.columns >= std::int64_t{wide::outputs} * current.compute_units) {
        return launch_body<wide>(problem, stream);
      }
    }
    return launch_body<body<T, 1, 1, Chunk>>(problem, stream);
  }
  if constexpr (Chunk::is_aligned) {
    return problem.x.rows <= 2 * matrix_size ? launch_body<body<T, 2, 2, Chunk>>(problem, stream)
                                             : launch_body<body<T, 2, 4, Chunk>>(problem, stream);
  } else {
    // The masks take the registers of a second tile of outputs.
    const std::int64_t low_blocks = divide_up<std::int64_t>(problem.y.columns, matrix_size) *
                                    divide_up<std::int64_t>(problem.x.rows, matrix_size);
    return low_blocks <= current.compute_units ? launch_body<body<T, 1, 1, Chunk>>(problem, stream)
                                               : launch_body<body<T, 1, 2, Chunk>>(problem, stream);
  }
}

}  // namespace tiled

template <class T>
status launch_tiled(const gemv_problem& problem, const device& current, stream_t stream) {
  // Much of the work is on scales, and chunks twice as long halve it.
  if (problem.is_aligned &&
      pairs_share_a_scale(problem.weights.inputs, problem.weights.blocksize)) {
    return tiled::launch_rows<T, aligned_chunk<2>>(problem, current, stream);
  }
  return problem.is_aligned ? tiled::launch_rows<T, aligned_chunk<1>>(problem, current, stream)
                            : tiled::launch_rows<T, shifted_chunk>(problem, current, stream);
}

}  // namespace warp::detail
