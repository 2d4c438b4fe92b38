#include <algorithm>

#include "gemv/layout.h"
#include "gemv/problem.h"

namespace warp {

status gemv_4bit(dtype type, matrix<const void> x, const weights_4bit& weights,
                 span<const void> bias, matrix<void> y, stream_t stream) {
  constexpr detail::argument_checks check("gemv_4bit");
  WARPSAFE_TRY(check.type(type));
  const int element_bytes = detail::element_bytes(type);
  WARPSAFE_TRY(detail::check_weights(check, weights));
  WARPSAFE_TRY(check.input("x", x, element_bytes));
  WARPSAFE_TRY(check.output("y", y, element_bytes));
  WARPSAFE_TRY(check.equal("x.columns", x.columns, weights.inputs, "weights.inputs"));
  WARPSAFE_TRY(check.equal("y.columns", y.columns, weights.outputs, "weights.outputs"));
  WARPSAFE_TRY(check.equal("y.rows", y.rows, x.rows, "x.rows"));
  if (bias.data != nullptr || bias.size != 0) {
    WARPSAFE_TRY(check.array("bias", bias, weights.outputs, "weights.outputs", element_bytes));
  }
  if (y.rows == 0 || y.columns == 0) {
    return {};
  }
  if (y.data == x.data) {
    return check.refuse("y", "is at the address of x; expected a buffer of its own");
  }

  detail::gemv_problem problem{x, y, bias.data, weights, __builtin_ctz(weights.blocksize), {}};
  if (x.columns == 0) {
    problem.x.stride = 0;  // Its data may be null, which takes no offset.
  }
  if (weights.type != quant_type::custom) {
    const detail::code_table& code = detail::built_in_code(weights.type);
    std::copy(code.begin(), code.end(), problem.code);
    problem.weights.code = {};
  }
  if (type == dtype::fp32) {
    return detail::launch_gemv<float>(problem, stream);
  }
  return type == dtype::fp16 ? detail::launch_gemv<fp16>(problem, stream)
                             : detail::launch_gemv<bf16>(problem, stream);
}

}  // namespace warp
