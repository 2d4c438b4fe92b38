#include "gemv/problem.h"

#include <algorithm>

#include "gemv/layout.h"

namespace warp::detail {

gemv_problem describe(dtype type, matrix<const void> x, const weights_4bit& weights,
                      const void* bias, matrix<void> y) {
  gemv_problem problem{x,     y,     bias,  weights, __builtin_ctz(weights.blocksize),
                       false, false, false, false,   {}};
  if (x.columns == 0) {
    problem.x.stride = 0;  // Its data may be null, which takes no offset.
  }
  if (weights.type != quant_type::custom) {
    const code_table& code = built_in_code(weights.type);
    std::copy(code.begin(), code.end(), problem.code);
    problem.weights.code = {};
  }
  problem.x_is_aligned = starts_packet(reinterpret_cast<std::uintptr_t>(x.data)) &&
                         (x.rows == 1 || starts_packet(problem.x.stride * element_bytes(type)));
  problem.x_is_in_packets = problem.x_is_aligned && starts_packet(x.columns * element_bytes(type));
  problem.packed_is_aligned = starts_packet(reinterpret_cast<std::uintptr_t>(weights.packed.data));
  problem.is_aligned =
      problem.x_is_aligned && problem.packed_is_aligned && weights.inputs % weights_per_chunk == 0;
  return problem;
}

}  // namespace warp::detail
