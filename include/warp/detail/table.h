// The probed rows as C++. <warp/config.h> includes this after their macros.
#pragma once

#include <warp/backend.h>
#include <warp/target.h>

namespace warp {
inline namespace WARPSAFE_DETAIL_TABLE {

#define WARPSAFE_DETAIL_ROW(name, pass, lanes, threads, shared, grid_x, grid_y, code, evidence) \
  target{name, lanes, threads, shared, grid_x, grid_y, target_code::code, evidence},
/// What this build was probed for. The host learns which one applies from warp::current_device.
inline constexpr target targets[] = {WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_ROW)};
#undef WARPSAFE_DETAIL_ROW

}  // namespace WARPSAFE_DETAIL_TABLE

namespace detail {
inline namespace WARPSAFE_DETAIL_TABLE {

#define WARPSAFE_DETAIL_ROW(name, pass, lanes, ...) \
  || (WARPSAFE_DETAIL_IS_THIS_PASS(pass) && Lanes == (lanes))
// NOLINTBEGIN(readability-simplify-boolean-expr): false starts a chain of ||.
template <int Lanes>
constexpr bool pass_has_width = false WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_ROW);
#undef WARPSAFE_DETAIL_ROW

#define WARPSAFE_DETAIL_ROW(name, pass, lanes, ...) || Lanes == (lanes)
template <int Lanes>
constexpr bool build_has_width = false WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_ROW);
// NOLINTEND(readability-simplify-boolean-expr)
#undef WARPSAFE_DETAIL_ROW

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace detail
}  // namespace warp
