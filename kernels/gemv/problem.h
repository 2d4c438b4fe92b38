#pragma once

#include <warp/gemv_4bit.h>

namespace warp::detail {

/// A checked call, as the kernel reads it.
struct gemv_problem {
  matrix<const void> x;
  matrix<void> y;
  const void* bias;
  weights_4bit weights;
  int block_shift;                      ///< log2 of the blocksize.
  float code[weights_4bit::code_size];  ///< The built-in code, unless weights.code is set.
};

/// Instantiated for float, fp16 and bf16 in a file each, so that they compile side by side.
template <class T>
status launch_gemv(const gemv_problem& problem, stream_t stream);

}  // namespace warp::detail
