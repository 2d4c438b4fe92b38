#pragma once

#include <warp/gemv_4bit.h>

#include <optional>

namespace warp::detail {

/// A chunk is the weights of one 16-byte packet.
constexpr int weights_per_chunk = 32;

/// The most rows of x that share a pass over the weights. The grid's y counts such tiles.
constexpr int max_tile_rows = 16;

/// A checked call, as the kernels read it.
struct gemv_problem {
  matrix<const void> x;
  matrix<void> y;
  const void* bias;
  weights_4bit weights;
  int block_shift;  ///< log2 of the blocksize.
  bool is_aligned;  ///< Every row of x and of the weights is made of whole, aligned packets.
  float code[weights_4bit::code_size];  ///< The built-in code, unless weights.code is set.
};

/// Instantiated for float, fp16 and bf16 in a file each, so that they compile side by side.
template <class T>
status launch_portable(const gemv_problem& problem, stream_t stream);

/// Empty if the back end has no kernel of its own for this call and device.
std::optional<status> launch_vendor_path(dtype type, const gemv_problem& problem, stream_t stream,
                                         bool dependent_launch);

}  // namespace warp::detail
