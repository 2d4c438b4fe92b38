#pragma once

#include <sim/narrow_float.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
using __half = warp::sim::detail::narrow_float<10>;
using __half2 = warp::sim::detail::narrow_pair<10>;
using __half_raw = warp::sim::detail::narrow_raw<10>;
using half = __half;
using half2 = __half2;

WARPSAFE_SIM_NARROW_FLOAT(__half, __half2, __half_raw, half)
// NOLINTEND(bugprone-reserved-identifier)
