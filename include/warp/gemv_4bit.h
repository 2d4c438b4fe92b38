// The 4-bit matrix-vector product. Plain C++ can include this; link warpsafe::kernels.
#pragma once

#include <warp/backend.h>
#include <warp/dtype.h>
#include <warp/status.h>
#include <warp/weights_4bit.h>

namespace warp {

/// y = x W^T + bias, summed in fp32 and rounded once, with the same bits on every run.
///
/// x is [M, K], y is [M, N], and bias is [N] or empty; all three hold `type`. Everything is in
/// device memory, and y overlaps no input. Up to 16 rows of x share one pass over the weights.
status gemv_4bit(dtype type, matrix<const void> x, const weights_4bit& weights,
                 span<const void> bias, matrix<void> y, stream_t stream);

}  // namespace warp
