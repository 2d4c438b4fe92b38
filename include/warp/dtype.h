// The kernels' element types, usable from plain C++ and from device code.
#pragma once

#include <warp/detail/attributes.h>

#include <cstdint>

namespace warp {

enum class dtype : std::uint8_t { fp32, fp16, bf16 };

/// IEEE binary16, laid out as __half. Conversion rounds to nearest, ties to even.
struct fp16 {
  std::uint16_t bits;

  fp16() = default;

  WARPSAFE_DETAIL_HOST_DEVICE explicit fp16(float value) {
#ifdef __CUDA_ARCH__
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
#elif defined(__HIP_DEVICE_COMPILE__)
    bits = detail::bit_cast<std::uint16_t>(static_cast<_Float16>(value));
#else
    const auto word = detail::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = word & 0x7fffffffU;
    std::uint32_t result = 0;
    if (magnitude > 0x7f800000U) {
      result = 0x7e00U;
    } else if (magnitude >= 0x47800000U) {  // 65536
      result = 0x7c00U;
    } else if (magnitude < 0x38800000U) {
      // Below 2^-14. Beside 0.5 a float's last place is 2^-24, the subnormal step.
      result = detail::bit_cast<std::uint32_t>(detail::bit_cast<float>(magnitude) + 0.5F) & 0x7ffU;
    } else {
      result = (magnitude - exponent_shift + 0xfffU + (magnitude >> 13 & 1U)) >> 13;
    }
    bits = static_cast<std::uint16_t>((word >> 16 & 0x8000U) | result);
#endif
  }

  WARPSAFE_DETAIL_HOST_DEVICE explicit operator float() const {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#elif defined(__HIP_DEVICE_COMPILE__)
    return detail::bit_cast<_Float16>(bits);
#else
    const std::uint32_t magnitude = bits & 0x7fffU;
    std::uint32_t word = (magnitude << 13) + exponent_shift;
    if (magnitude >= 0x7c00U) {
      word |= 0x7f800000U;
    } else if (magnitude < 0x400U) {
      word = detail::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
    }
    return detail::bit_cast<float>(word | (bits & 0x8000U) << 16);
#endif
  }

 private:
  static constexpr std::uint32_t exponent_shift = (127U - 15U) << 23;
};

/// bfloat16, laid out as __nv_bfloat16 and __hip_bfloat16. Rounds to nearest, ties to even.
struct bf16 {
  std::uint16_t bits;

  bf16() = default;

  WARPSAFE_DETAIL_HOST_DEVICE explicit bf16(float value) {
    const auto word = detail::bit_cast<std::uint32_t>(value);
    const bool is_nan = (word & 0x7fffffffU) > 0x7f800000U;
    bits =
        static_cast<std::uint16_t>(is_nan ? 0x7fc0U : (word + 0x7fffU + (word >> 16 & 1U)) >> 16);
  }

  WARPSAFE_DETAIL_HOST_DEVICE explicit operator float() const {
    return detail::bit_cast<float>(std::uint32_t{bits} << 16);
  }
};

}  // namespace warp
