// Which devices have matrix cores that this build uses. Plain C++ can include this.
#pragma once

#include <warp/detail/matrix_table.h>
#include <warp/device.h>

#include <string_view>
#include <type_traits>

namespace warp {
namespace detail {

#define WARPSAFE_DETAIL_ROW(name, lanes, depth, layout, names, ...) names,
inline constexpr std::string_view matrix_targets[] = {
    WARPSAFE_DETAIL_MATRIX_TABLE(WARPSAFE_DETAIL_ROW)};
#undef WARPSAFE_DETAIL_ROW

constexpr int matrix_row_count = sizeof matrix_targets / sizeof matrix_targets[0];

/// The row that serves a target, or matrix_row_count.
constexpr int matrix_row_of(std::string_view target) {
  for (int row = 0; row < matrix_row_count; ++row) {
    for (std::string_view names = matrix_targets[row]; !names.empty();) {
      const std::string_view name = names.substr(0, names.find(' '));
      if (starts_with(target, name)) {
        return row;
      }
      names.remove_prefix(name.size() < names.size() ? name.size() + 1 : name.size());
    }
  }
  return matrix_row_count;
}

}  // namespace detail

inline namespace WARPSAFE_DETAIL_TABLE {

/// Whether warp::matrix_core is native in the code that this build has for the device.
inline bool has_matrix_cores(const device& found) {
#define WARPSAFE_DETAIL_ROW(name, pass, lanes, threads, shared, grid_x, grid_y, code, ...)  \
  || (std::bool_constant<detail::matrix_row_of(name) != detail::matrix_row_count>::value && \
      detail::covers(name, target_code::code, found.architecture))
  // NOLINTNEXTLINE(readability-simplify-boolean-expr): it starts a chain of ||.
  return false WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_ROW);
#undef WARPSAFE_DETAIL_ROW
}

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace warp
