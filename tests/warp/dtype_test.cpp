#include <gtest/gtest.h>
#include <warp/dtype.h>

#include <cmath>
#include <cstdint>

namespace warp {
namespace {

/// Walks every positive finite value, worked out from its fields, and the tie above it.
template <class T>
void check_every_value(int mantissa_bits, int exponent_bias, std::uint16_t infinity) {
  const auto value_of = [&](int bits) {
    const int exponent = bits >> mantissa_bits;
    const int mantissa = bits % (1 << mantissa_bits) + (exponent > 0 ? 1 << mantissa_bits : 0);
    return std::ldexp(mantissa, std::max(exponent, 1) - exponent_bias - mantissa_bits);
  };
  for (int bits = 0; bits < infinity; ++bits) {
    const auto exact = static_cast<float>(value_of(bits));
    const auto tie = static_cast<float>((value_of(bits) + value_of(bits + 1)) / 2);
    ASSERT_EQ(T(exact).bits, bits);
    ASSERT_EQ(T(-exact).bits, bits | 0x8000);
    ASSERT_EQ(static_cast<float>(T(-exact)), -exact);
    ASSERT_EQ(T(tie).bits, bits + bits % 2);
    ASSERT_EQ(T(std::nextafter(tie, 0.0F)).bits, bits);
    ASSERT_EQ(T(std::nextafter(tie, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(T(INFINITY).bits, infinity);
  EXPECT_EQ(static_cast<float>(T(-INFINITY)), -INFINITY);
  EXPECT_TRUE(std::isnan(static_cast<float>(T(NAN))));
}

TEST(Dtype, Fp16RoundsToNearestEven) { check_every_value<fp16>(10, 15, 0x7c00); }
TEST(Dtype, Bf16RoundsToNearestEven) { check_every_value<bf16>(7, 127, 0x7f80); }

}  // namespace
}  // namespace warp
