// Which kernel takes a call. NVIDIA's thresholds were measured on an H100; no other card has been
// timed.
#include <warp/matrix_support.h>

#include "arguments.h"
#include "gemv/layout.h"
#include "gemv/problem.h"

namespace warp {
namespace {

bool needs_portable(dtype type, gemv_options options, const device& current) {
  return type == dtype::fp32 || options.portable || !(options.tiled || has_matrix_cores(current));
}

}  // namespace

status detail::choose_path(dtype type, const gemv_problem& problem, gemv_options options,
                           const device& current, gemv_path& result) {
  const bool is_portable = needs_portable(type, options, current);
  if (is_portable || options.tiled) {
    result = is_portable ? gemv_path::portable : gemv_path::tiled;
    return {};
  }
  const std::int64_t rows = problem.x.rows;
  if (problem.is_aligned && rows <= max_paired_rows && has_paired(current)) {
    result = gemv_path::paired;
    return {};
  }
  const float tensor_core = estimate_tensor_core(problem, current);
  float hopper = INFINITY;
  if (rows > 4) {
    WARPSAFE_TRY(estimate_hopper(problem, current, hopper));
  }
  if (hopper < tensor_core) {
    result = gemv_path::hopper;
  } else if (std::isfinite(tensor_core) && (std::isfinite(hopper) || rows <= 3 * max_tile_rows)) {
    result = gemv_path::tensor_core;
  } else {
    result = rows > (problem.is_aligned ? 2 : 1) ? gemv_path::tiled : gemv_path::portable;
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
  // NVIDIA's own paths multiply at least 256 inputs at a time, most of which would be padding.
  const bool is_short = inputs <= 128 && detail::has_hopper(*current);
  if (needs_portable(type, options, *current) || is_short) {
    rows = detail::max_tile_rows;
  } else if (is_aligned && !options.tiled && detail::has_hopper(*current)) {
    rows = detail::pairs_share_a_scale(inputs, blocksize) ? 1024 : 384;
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
