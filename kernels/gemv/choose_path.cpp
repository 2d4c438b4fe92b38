// Which kernel takes a call. NVIDIA's thresholds were measured on an H100; no other card has been
// timed.
#include <warp/matrix_support.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "arguments.h"
#include "gemv/layout.h"
#include "gemv/problem.h"
#include "gemv/small/plan.h"

namespace warp {
namespace {

using detail::gemv_problem;

bool needs_portable(dtype type, gemv_options options, const device& current) {
  return type == dtype::fp32 || options.portable || !(options.tiled || has_matrix_cores(current));
}

/// The portable path wins where its blocks fill a card and their steps are nearly full, or where
/// the fine one would take a weight at a time for few rows.
gemv_path fp32_path(const gemv_problem& problem) {
  const std::int64_t inputs = problem.weights.inputs;
  const auto steps = detail::divide_up<std::int64_t>(inputs, detail::portable_step_inputs);
  const bool suits_portable =
      problem.packed_is_aligned && problem.x_is_in_packets
          ? problem.is_aligned && 5 * inputs >= 4 * steps * detail::portable_step_inputs
          : inputs >= 512 && problem.x.rows <= 4;
  return (suits_portable && problem.weights.outputs >= 2048) ||
                 std::isinf(detail::small::fastest_fine_plan(dtype::fp32, problem).microseconds)
             ? gemv_path::portable
             : gemv_path::fine;
}

/// For AMD, which cannot be timed, by the instructions that were counted under the runner.
gemv_path path_by_rows(const gemv_problem& problem, const device& current) {
  const std::int64_t rows = problem.x.rows;
  if (std::isfinite(detail::small::fastest_shallow_plan(problem, current).microseconds)) {
    return gemv_path::shallow;
  }
  if (problem.is_aligned && rows <= detail::max_paired_rows && detail::has_paired(current)) {
    return gemv_path::paired;
  }
  return rows > (problem.is_aligned ? 2 : 1) ? gemv_path::tiled : gemv_path::portable;
}

status path_by_time(dtype type, const gemv_problem& problem, const device& current,
                    float tensor_core, gemv_path& result) {
  float hopper = INFINITY;
  if (problem.x.rows > 4) {
    WARPSAFE_TRY(detail::estimate_hopper(problem, current, hopper));
  }
  const std::pair<float, gemv_path> estimates[] = {
      {tensor_core, gemv_path::tensor_core},
      {hopper, gemv_path::hopper},
      {detail::small::fastest_fine_plan(type, problem).microseconds, gemv_path::fine},
      {detail::small::fastest_shallow_plan(problem, current).microseconds, gemv_path::shallow}};
  result = std::min_element(std::begin(estimates), std::end(estimates))->second;
  // The tiled path has no model. Its taller tiles pay once they are full.
  if (result == gemv_path::tensor_core && std::isinf(hopper) && problem.is_aligned &&
      problem.x.rows > 3 * detail::max_tile_rows) {
    result = gemv_path::tiled;
  }
  return {};
}

/// The shorter the rows, the more of the time goes on writing y, which a dense product does better.
std::int64_t hopper_row_limit(std::int64_t inputs, int blocksize) {
  if (inputs <= 128) {
    return 256;
  }
  if (!detail::pairs_share_a_scale(inputs, blocksize)) {
    return 384;
  }
  return inputs < 1024 ? 512 : 1024;
}

}  // namespace

status detail::choose_path(dtype type, const gemv_problem& problem, gemv_options options,
                           const device& current, gemv_path& result) {
  if (type == dtype::fp32 && !options.portable) {
    result = fp32_path(problem);
  } else if (needs_portable(type, options, current)) {
    result = gemv_path::portable;
  } else if (options.tiled) {
    result = gemv_path::tiled;
  } else if (const float tensor_core = estimate_tensor_core(problem, current);
             std::isfinite(tensor_core)) {
    return path_by_time(type, problem, current, tensor_core, result);
  } else {
    result = path_by_rows(problem, current);
  }
  return {};
}

status gemv_4bit_row_limit(dtype type, std::int64_t inputs, int blocksize, gemv_options options,
                           std::int64_t& rows) {
  constexpr detail::argument_checks check("gemv_4bit_row_limit");
  WARPSAFE_TRY(check.type(type));
  WARPSAFE_TRY(check.count("inputs", inputs));
  WARPSAFE_TRY(detail::check_blocksize(check, blocksize));
  const device* current = nullptr;
  WARPSAFE_TRY(detail::cached_current_device(current));
  const bool is_aligned = inputs % detail::weights_per_chunk == 0;
  // Short rows of x that do not start packets are slow to load again for every pass.
  const bool is_short_and_ragged =
      inputs < 1024 && !detail::starts_packet(inputs * detail::element_bytes(type));
  if (needs_portable(type, options, *current) || is_short_and_ragged) {
    rows = detail::max_tile_rows;
  } else if (is_aligned && !options.tiled && detail::has_hopper(*current)) {
    rows = hopper_row_limit(inputs, blocksize);
  } else {
    rows = is_aligned ? 64 : 32;
  }
  return {};
}

status gemv_4bit_row_limit(dtype type, std::int64_t inputs, gemv_options options,
                           std::int64_t& rows) {
  return gemv_4bit_row_limit(type, inputs, 64, options, rows);
}

}  // namespace warp
