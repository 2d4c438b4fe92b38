#pragma once

#include <sim/narrow_float.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
using __hip_bfloat16 = warp::sim::detail::narrow_float<7>;
using __hip_bfloat162 = warp::sim::detail::narrow_pair<7>;
using __hip_bfloat16_raw = warp::sim::detail::narrow_raw<7>;

WARPSAFE_SIM_NARROW_FLOAT(__hip_bfloat16, __hip_bfloat162, __hip_bfloat16_raw, bfloat16)
// NOLINTEND(bugprone-reserved-identifier)
