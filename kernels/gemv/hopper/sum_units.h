// Lets wgmma add straight to the sums, in tiles too tall to hold a step's product beside them.
//
// The sums count in units of the current step's scale, and are converted between two steps. A unit
// must be neither zero nor so far from another that the sums overflow:
//
//   bf16   The unit is the scale's significand. Its sign and exponent multiply the code values,
//          which is exact, since bf16 has the range of fp32.
//   fp16   The unit is the scale, held within bounds beyond which fp16's y is zero or infinite.
#pragma once

#include "gemv/hopper/tile.h"

namespace warp::detail::hopper {

template <class T, class Tile>
class sum_units {
 public:
  /// Takes the next step's scales and code values. Returns what converts the sums to its units.
  __device__ float2 enter(float2 scales, typename Tile::step_weights& weights) {
    const float2 earlier = units_;
    units_ = {unit_of(scales.x, weights, 0), unit_of(scales.y, weights, 1)};
    return {__fdividef(earlier.x, units_.x), __fdividef(earlier.y, units_.y)};
  }

  [[nodiscard]] __device__ float2 current() const { return units_; }

 private:
  /// `output` is one of the quad's two.
  __device__ static float unit_of(float scale, typename Tile::step_weights& weights, int output) {
    if constexpr (std::is_same_v<T, fp16>) {
      constexpr float least = 0x1p-80F;
      constexpr float most = 0x1p44F;
      const float size = fabsf(scale) < least ? least : fabsf(scale);  // NaN stays NaN.
      return copysignf(size > most ? most : size, scale);
    } else {
      constexpr std::uint32_t fraction = (1U << 23) - 1;
      const auto bits = bit_cast<std::uint32_t>(scale);
      const std::uint32_t powers = __byte_perm(bits & ~fraction, 0, 0x3232);
      WARPSAFE_DETAIL_UNROLL
      for (packet& operand : weights) {
        operand.words[output] = ptx::multiply_bf16_pairs(operand.words[output], powers);
        operand.words[output + 2] = ptx::multiply_bf16_pairs(operand.words[output + 2], powers);
      }
      const auto significand = bit_cast<float>((bits & fraction) | bit_cast<std::uint32_t>(1.0F));
      return isnan(scale) ? scale : significand;
    }
  }

  float2 units_ = {1, 1};
};

}  // namespace warp::detail::hopper
