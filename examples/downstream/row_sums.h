#pragma once

#include <warp/backend.h>
#include <warp/status.h>

warp::status row_sums(const float* values, int rows, int columns, float* sums,
                      warp::stream_t stream);
