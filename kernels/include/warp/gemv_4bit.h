// The product of a few rows and 4-bit weights. Plain C++ can include this; link warpsafe::kernels.
#pragma once

#include <warp/backend.h>
#include <warp/dtype.h>
#include <warp/status.h>
#include <warp/weights_4bit.h>

#include <cstdint>

namespace warp {

struct gemv_options {
  /// Runs the portable path, where matrix cores would serve. It keeps the code in fp32.
  bool portable = false;
  /// Lets the kernel set itself up while the stream's previous one ends, on sm_90 and later. It
  /// still reads and writes nothing before that one is complete.
  bool dependent_launch = false;
  /// Runs fp16 and bf16 on the tiled path, whatever the device and the rows. `portable` comes
  /// first.
  bool tiled = false;
};

/// y = x W^T + bias, summed in fp32 and rounded once, with the same bits on every run.
///
/// x is [M, K], y is [M, N], and bias is [N] or empty; all three hold `type`. Everything is in
/// device memory. A y that overlaps an input is refused.
status gemv_4bit(dtype type, matrix<const void> x, const weights_4bit& weights,
                 span<const void> bias, matrix<void> y, stream_t stream, gemv_options options = {});

/// The kernels behind gemv_4bit, which docs/kernels.md describes.
enum class gemv_path : std::uint8_t { portable, tiled, tensor_core, hopper, paired, fine, shallow };

/// The one that gemv_4bit would run for these arguments on the current device.
status gemv_4bit_path(dtype type, matrix<const void> x, const weights_4bit& weights,
                      gemv_options options, gemv_path& result);

/// With more rows than this, it is faster on the current device to expand weights of this many
/// inputs and run a dense product. It assumes operands that are aligned to 16 bytes.
status gemv_4bit_row_limit(dtype type, std::int64_t inputs, int blocksize, gemv_options options,
                           std::int64_t& rows);

/// The same for a blocksize of 64 or more.
status gemv_4bit_row_limit(dtype type, std::int64_t inputs, gemv_options options,
                           std::int64_t& rows);

}  // namespace warp
