#include <warp/device.h>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "gemv/layout.h"
#include "gemv/problem.h"
#include "gemv/small/plan.h"

namespace warp {
namespace {

using detail::gemv_problem;

constexpr detail::argument_checks check("gemv_4bit");

status check_inputs(dtype type, matrix<const void> x, const weights_4bit& weights) {
  WARPSAFE_TRY(check.type(type));
  WARPSAFE_TRY(detail::check_weights(check, weights));
  WARPSAFE_TRY(check.input("x", x, detail::element_bytes(type)));
  return check.equal("x.columns", x.columns, weights.inputs, "weights.inputs");
}

template <class T>
detail::footprint footprint_of(span<T> array, int element_bytes = sizeof(T)) {
  return {{array.data, 1, array.size}, element_bytes};
}

status check_no_overlap(matrix<const void> x, const weights_4bit& weights, span<const void> bias,
                        matrix<void> y, int element_bytes) {
  const detail::footprint written({y.data, y.rows, y.columns, y.stride}, element_bytes);
  const span<const float> offset(weights.absmax_offset, detail::is_nested(weights) ? 1 : 0);
  const std::pair<const char*, detail::footprint> inputs[] = {
      {"x", {x, element_bytes}},
      {"bias", footprint_of(bias, element_bytes)},
      {"weights.packed", footprint_of(weights.packed)},
      {"weights.code", footprint_of(weights.code)},
      {"weights.absmax", footprint_of(weights.absmax)},
      {"weights.absmax_8bit", footprint_of(weights.absmax_8bit)},
      {"weights.absmax_code", footprint_of(weights.absmax_code)},
      {"weights.absmax_offset", footprint_of(offset)}};
  for (const auto& [name, read] : inputs) {
    WARPSAFE_TRY(check.apart("y", written, name, read));
  }
  return {};
}

status launch(gemv_path path, dtype type, const gemv_problem& problem, const device& current,
              stream_t stream, bool dependent_launch) {
  namespace small = detail::small;
  // The first architecture with clusters is also the first with dependent launch.
  const bool is_dependent = dependent_launch && current.max_cluster_blocks > 1;
  switch (path) {
    case gemv_path::fine:
      return small::launch_fine(type, problem, small::fastest_fine_plan(type, problem), stream,
                                is_dependent);
    case gemv_path::shallow:
      return small::launch_shallow(type, problem, small::fastest_shallow_plan(problem, current),
                                   stream, is_dependent);
    case gemv_path::hopper:
      return detail::launch_hopper(type, problem, current, stream, is_dependent);
    case gemv_path::tensor_core:
      return detail::launch_tensor_core(type, problem, current, stream, is_dependent);
    case gemv_path::tiled:
      return type == dtype::fp16 ? detail::launch_tiled<fp16>(problem, current, stream)
                                 : detail::launch_tiled<bf16>(problem, current, stream);
    case gemv_path::paired:
      return detail::launch_paired(type, problem, stream);
    case gemv_path::portable:
      break;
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
  auto path = gemv_path::portable;
  WARPSAFE_TRY(detail::choose_path(type, problem, options, *current, path));
  const std::int64_t rows_per_launch = current->max_grid_y * detail::shifted_tile_rows;
  for (std::int64_t first = 0; first < problem.x.rows; first += rows_per_launch) {
    const std::int64_t scaled = first * detail::element_bytes(type);
    gemv_problem part = problem;
    part.x.rows = part.y.rows = std::min(rows_per_launch, problem.x.rows - first);
    part.x.data = static_cast<const std::byte*>(problem.x.data) + scaled * problem.x.stride;
    part.y.data = static_cast<std::byte*>(problem.y.data) + scaled * problem.y.stride;
    WARPSAFE_TRY(launch(path, type, part, *current, stream, options.dependent_launch));
  }
  return {};
}

}  // namespace

status gemv_4bit(dtype type, matrix<const void> x, const weights_4bit& weights,
                 span<const void> bias, matrix<void> y, stream_t stream, gemv_options options) {
  WARPSAFE_TRY(check_inputs(type, x, weights));
  const int element_bytes = detail::element_bytes(type);
  WARPSAFE_TRY(check.output("y", y, element_bytes));
  WARPSAFE_TRY(check.equal("y.columns", y.columns, weights.outputs, "weights.outputs"));
  WARPSAFE_TRY(check.equal("y.rows", y.rows, x.rows, "x.rows"));
  if (bias.data != nullptr || bias.size != 0) {
    WARPSAFE_TRY(check.array("bias", bias, weights.outputs, "weights.outputs", element_bytes));
  }
  if (y.rows == 0 || y.columns == 0) {
    return {};
  }
  WARPSAFE_TRY(check_no_overlap(x, weights, bias, y, element_bytes));

  return launch_all_rows(type, detail::describe(type, x, weights, bias.data, y), stream, options);
}

status gemv_4bit_path(dtype type, matrix<const void> x, const weights_4bit& weights,
                      gemv_options options, gemv_path& result) {
  WARPSAFE_TRY(check_inputs(type, x, weights));
  const device* current = nullptr;
  WARPSAFE_TRY(detail::cached_current_device(current));
  return detail::choose_path(type, detail::describe(type, x, weights, nullptr, {}), options,
                             *current, result);
}

}  // namespace warp
