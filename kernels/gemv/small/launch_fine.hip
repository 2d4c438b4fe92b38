#include "gemv/small/fine.h"
#include "gemv/small/plan.h"
#include "gemv/with_shape.h"

namespace warp::detail::small {
namespace {

template <class T>
status launch_type(const gemv_problem& problem, const plan& chosen, stream_t stream,
                   bool is_dependent) {
  operands call = compact<T, float>(problem, is_dependent);
  call.part_shift = chosen.part_shift;
  const fine_shape& block = fine_shapes[chosen.shape];
  const work grid =
      blocks(divide_up(call.outputs, (fine_threads >> call.part_shift) * block.outputs),
             divide_up(call.rows, block.rows));
  return with_shape<fine_shape_count(sizeof(T))>(chosen.shape, [&](auto index) {
    return launch(fine_body<T, decltype(index)::value>{call}, grid, stream, {0, 1, is_dependent});
  });
}

}  // namespace

status launch_fine(dtype type, const gemv_problem& problem, const plan& chosen, stream_t stream,
                   bool is_dependent) {
  if (type == dtype::fp32) {
    return launch_type<float>(problem, chosen, stream, is_dependent);
  }
  return type == dtype::fp16 ? launch_type<fp16>(problem, chosen, stream, is_dependent)
                             : launch_type<bf16>(problem, chosen, stream, is_dependent);
}

}  // namespace warp::detail::small
