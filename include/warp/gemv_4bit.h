// The 4-bit matrix-vector product. Plain C++ can include this; link warpsafe::kernels.
#pragma once

#include <warp/backend.h>
#include <warp/dtype.h>
#include <warp/status.h>
#include <warp/weights_4bit.h>

namespace warp {

struct gemv_options {
  /// Runs the kernel that AMD runs, where tensor cores would serve. It keeps the code in fp32.
  bool portable = false;
  /// Lets the tensor-core kernel set itself up while the stream's previous kernel ends, on sm_90
  /// and later. It still reads and writes nothing before that one is complete.
  bool dependent_launch = false;
};

/// y = x W^T + bias, summed in fp32 and rounded once, with the same bits on every run.
///
/// x is [M, K], y is [M, N], and bias is [N] or empty; all three hold `type`. Everything is in
/// device memory, and y overlaps no input. Up to 16 rows of x share one pass over the weights.
status gemv_4bit(dtype type, matrix<const void> x, const weights_4bit& weights,
                 span<const void> bias, matrix<void> y, stream_t stream, gemv_options options = {});

}  // namespace warp
