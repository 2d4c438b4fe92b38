#include "gemv/small/plan.h"
#include "gemv/small/shallow.h"
#include "gemv/with_shape.h"

namespace warp::detail::small {
namespace {

template <class T>
status launch_tiles(const gemv_problem& problem, const plan& chosen, stream_t stream,
                    bool is_dependent) {
  const operands call = compact<T, T>(problem, is_dependent);
  const work grid =
      waves(divide_up(call.outputs, matrix_size),
            divide_up(call.rows, shallow_shapes[chosen.shape].row_tiles * matrix_size));
  return with_shape<shallow_shape_count>(chosen.shape, [&](auto index) {
    return launch(shallow_body<T, decltype(index)::value>{call}, grid, stream,
                  {0, 1, is_dependent});
  });
}

}  // namespace

status launch_shallow(dtype type, const gemv_problem& problem, const plan& chosen, stream_t stream,
                      bool is_dependent) {
  return type == dtype::fp16 ? launch_tiles<fp16>(problem, chosen, stream, is_dependent)
                             : launch_tiles<bf16>(problem, chosen, stream, is_dependent);
}

}  // namespace warp::detail::small
