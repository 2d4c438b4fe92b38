// 4-bit weights in bitsandbytes' layout, which docs/kernels.md describes.
#pragma once

#include <warp/views.h>

#include <cstdint>

namespace warp {

/// Which 16 values the nibbles stand for. fp4 and nf4 are numbered as in bitsandbytes' C interface.
enum class quant_type : std::uint8_t { unset, fp4, nf4, custom };

/// A view of an [outputs, inputs] matrix. The array names are those of bitsandbytes' gemm_4bit.
struct weights_4bit {
  static constexpr int code_size = 16;
  static constexpr int absmax_code_size = 256;
  static constexpr int blocks_per_nested_scale = 256;

  std::int64_t outputs = 0;  ///< N
  std::int64_t inputs = 0;   ///< K
  int blocksize = 0;         ///< A power of two from 32 to 4096.
  quant_type type = quant_type::unset;

  span<const std::uint8_t> packed;
  span<const float> code;  ///< With quant_type::custom only.
  /// One scale a block; with nested scales, one for every 256 blocks.
  span<const float> absmax;

  // Nested scales have all three of these, and plain scales none. The scale of block b is
  // absmax_code[absmax_8bit[b]] * absmax[b / 256] + *absmax_offset.
  span<const std::uint8_t> absmax_8bit;
  span<const float> absmax_code;
  const float* absmax_offset = nullptr;
};

}  // namespace warp
