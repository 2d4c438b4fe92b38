#pragma once

#include <sim/narrow_float.h>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are HIP's.
using __hip_bfloat16 = warpsafe_sim::narrow_float<7>;
using __hip_bfloat162 = warpsafe_sim::narrow_pair<7>;
using __hip_bfloat16_raw = warpsafe_sim::narrow_raw<7>;

WARPSAFE_SIM_NARROW_FLOAT(__hip_bfloat16, __hip_bfloat162, __hip_bfloat16_raw, bfloat16)
WARPSAFE_SIM_FORM(__hip_bfloat16, __double2bfloat16, a, double a)
WARPSAFE_SIM_PAIRWISE(__hip_bfloat162, __hmax)
WARPSAFE_SIM_PAIRWISE(__hip_bfloat162, __hmin)
// NOLINTEND(bugprone-reserved-identifier)
