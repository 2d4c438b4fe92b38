#include <warp/detail/packet.h>
#include <warp/device.h>

#include <algorithm>
#include <cstddef>

#include "gemv/layout.h"
#include "gemv/problem.h"

namespace warp {
namespace {

using detail::gemv_problem;

bool is_aligned(const gemv_problem& problem, int element_bytes) {
  const auto addresses = reinterpret_cast<std::uintptr_t>(problem.weights.packed.data) |
                         reinterpret_cast<std::uintptr_t>(problem.x.data) |
                         (problem.x.rows > 1 ? problem.x.stride * element_bytes : 0);
  return addresses % sizeof(detail::packet) == 0 &&
         problem.weights.inputs % detail::weights_per_chunk == 0;
}

status launch(dtype type, const gemv_problem& problem, stream_t stream, gemv_options options) {
  if (!options.portable) {
    if (auto result = detail::launch_vendor_path(type, problem, stream, options.dependent_launch)) {
      return *result;
    }
  }
  if (type == dtype::fp32) {
    return detail::launch_portable<float>(problem, stream);
  }
  return type == dtype::fp16 ? detail::launch_portable<fp16>(problem, stream)
                             : detail::launch_portable<bf16>(problem, stream);
}

/// One launch, unless there are more tiles of rows than a grid holds.
status launch_all_rows(dtype type, const gemv_problem& problem, stream_t stream,
                       gemv_options options) {
  const device* current = nullptr;
  WARPSAFE_TRY(detail::cached_current_device(current));
  const std::int64_t rows_per_launch = current->max_grid_y * detail::max_tile_rows;
  for (std::int64_t first = 0; first < problem.x.rows; first += rows_per_launch) {
    const std::int64_t scaled = first * detail::element_bytes(type);
    gemv_problem part = problem;
    part.x.rows = part.y.rows = std::min(rows_per_launch, problem.x.rows - first);
    part.x.data = static_cast<const std::byte*>(problem.x.data) + scaled * problem.x.stride;
    part.y.data = static_cast<std::byte*>(problem.y.data) + scaled * problem.y.stride;
    WARPSAFE_TRY(launch(type, part, stream, options));
  }
  return {};
}

}  // namespace

status gemv_4bit(dtype type, matrix<const void> x, const weights_4bit& weights,
                 span<const void> bias, matrix<void> y, stream_t stream, gemv_options options) {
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

  gemv_problem problem{x, y, bias.data, weights, __builtin_ctz(weights.blocksize), false, {}};
  if (x.columns == 0) {
    problem.x.stride = 0;  // Its data may be null, which takes no offset.
  }
  if (weights.type != quant_type::custom) {
    const detail::code_table& code = detail::built_in_code(weights.type);
    std::copy(code.begin(), code.end(), problem.code);
    problem.weights.code = {};
  }
  problem.is_aligned = is_aligned(problem, element_bytes);
  return launch_all_rows(type, problem, stream, options);
}

}  // namespace warp
