// Holds each device pass to its probed row, in a file that warpsafe_add_sources does not compile.
#pragma once

#include <warp/config.h>
#include <warp/detail/assert_pass.h>
