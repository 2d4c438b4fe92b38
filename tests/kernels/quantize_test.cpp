#include <warp/quantize_4bit.h>

#include "kernels/gemv_case.h"

namespace warp::test {
namespace {

template <class T>
std::vector<T> contents(span<const T> view) {
  return {view.data, view.data + view.size};
}

owned_weights_4bit quantized(const std::vector<float>& dense, std::int64_t rows,
                             const quantize_options& options) {
  owned_weights_4bit result;
  must(quantize_4bit({dense.data(), rows, static_cast<std::int64_t>(dense.size()) / rows}, options,
                     result));
  return result;
}

std::vector<float> dequantized(const weights_4bit& weights) {
  std::vector<float> dense(weights.outputs * weights.inputs, NAN);
  must(dequantize_4bit(weights, {dense.data(), weights.outputs, weights.inputs}));
  return dense;
}

TEST(Quantize, PacksEvenElementsInTheHighNibble) {
  std::vector<float> dense = published_code(quant_type::nf4);
  for (float& value : dense) {
    value *= 4;
  }
  const owned_weights_4bit weights = quantized(dense, 2, {});
  EXPECT_EQ(contents(weights.view().packed),
            (std::vector<std::uint8_t>{0x01, 0x23, 0x45, 0x67, 0x89, 0xab, 0xcd, 0xef}));
  EXPECT_EQ(contents(weights.view().absmax), std::vector<float>{4});
}

TEST(Quantize, GivesABlockOfZerosScaleZeroAndNibbleZero) {
  for (const quant_type type : {quant_type::nf4, quant_type::fp4}) {
    const owned_weights_4bit weights = quantized(std::vector<float>(64), 1, {type, 64, false, {}});
    EXPECT_EQ(contents(weights.view().packed), std::vector<std::uint8_t>(32));
    EXPECT_EQ(contents(weights.view().absmax), std::vector<float>{0});
  }
}

TEST(Quantize, PicksTheNearestCodeValue) {
  const std::vector<float> dense = random_source(1).reals(std::int64_t{37} * 33, -3, 3);
  const std::vector<float> custom = random_source(2).reals(16, -1, 1);
  for (const quant_type type : {quant_type::nf4, quant_type::fp4, quant_type::custom}) {
    const bool is_custom = type == quant_type::custom;
    const std::vector<float> code = is_custom ? custom : published_code(type);
    const owned_weights_4bit weights =
        quantized(dense, 37, {type, 32, false, {code.data(), is_custom ? 16 : 0}});
    const std::vector<float> restored = dequantized(weights.view());
    for (std::size_t i = 0; i < dense.size(); ++i) {
      float absmax = 0;
      for (std::size_t j = i / 32 * 32; j < std::min(dense.size(), i / 32 * 32 + 32); ++j) {
        absmax = std::max(absmax, std::abs(dense[j]));
      }
      float nearest = INFINITY;
      for (const float value : code) {
        nearest = std::min(nearest, std::abs(value * absmax - dense[i]));
      }
      ASSERT_NEAR(std::abs(restored[i] - dense[i]), nearest, 1e-6) << "element " << i;
    }
  }
}

TEST(Quantize, NestsScalesOnTheDynamicMap) {
  const std::vector<float> dense = random_source(3).reals(std::int64_t{300} * 70, -2, 2);
  const owned_weights_4bit nested = quantized(dense, 300, {quant_type::nf4, 32, true, {}});
  const std::vector<float> map = contents(nested.view().absmax_code);
  ASSERT_EQ(map.size(), 256U);
  EXPECT_FLOAT_EQ(map[0], -0.992968738F);
  EXPECT_FLOAT_EQ(map[126], -5.5e-7F);
  EXPECT_EQ(map[127], 0);
  EXPECT_FLOAT_EQ(map[254], 0.992968738F);
  EXPECT_EQ(map[255], 1);
  ASSERT_EQ(nested.view().absmax.size, 3);

  // The map's widest half-step is 0.00703, of a distance from the mean that is below 1 here.
  const std::vector<float> plain =
      dequantized(quantized(dense, 300, {quant_type::nf4, 32, false, {}}).view());
  const std::vector<float> restored = dequantized(nested.view());
  for (std::size_t i = 0; i < dense.size(); ++i) {
    ASSERT_NEAR(restored[i], plain[i], 0.0071) << "element " << i;
  }
}

TEST(Quantize, DequantizesAsTheReferenceDoes) {
  for (const quant_type type : {quant_type::nf4, quant_type::fp4}) {
    const gemv_case raw(dtype::fp32, 1, 301, 77, {type, 32, true});
    const std::vector<float> dense = dequantized({301,
                                                  77,
                                                  32,
                                                  type,
                                                  raw.packed,
                                                  {},
                                                  raw.absmax,
                                                  raw.absmax_8bit,
                                                  raw.absmax_code,
                                                  raw.absmax_offset.data()});
    for (std::size_t i = 0; i < dense.size(); ++i) {
      ASSERT_FLOAT_EQ(dense[i],
                      static_cast<float>(raw.weight(static_cast<std::int64_t>(i), raw.code)));
    }
  }
}

TEST(Quantize, ReportsASizeThatCannotBeAllocated) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "ASan ends the process instead of throwing";
#endif
  const std::vector<float> row(1 << 16, 1);
  owned_weights_4bit result;
  // The 2^47 bytes of the result are all of a process's address space.
  EXPECT_TRUE(fails_with(quantize_4bit({row.data(), std::int64_t{1} << 32, 1 << 16, 0}, {}, result),
                         status_code::limit_exceeded, "cannot hold 4294967296 x 65536"));
}

TEST(Quantize, RefusesBadInputAndKeepsTheOldResult) {
  std::vector<float> dense(128, 1);
  owned_weights_4bit result = quantized(dense, 2, {});
  const matrix<const float> view(dense.data(), 4, 32);
  const std::vector<float> wide(16, 2);
  EXPECT_TRUE(
      refuses(quantize_4bit(view, {quant_type::nf4, 48, false, {}}, result), "blocksize is 48"));
  EXPECT_TRUE(
      refuses(quantize_4bit(view, {quant_type::custom, 64, false, wide}, result), "code has"));
  EXPECT_TRUE(refuses(quantize_4bit({nullptr, 1, 1}, {}, result), "weights is null"));
  EXPECT_TRUE(refuses(dequantize_4bit(result.view(), {dense.data(), 4, 32}), "result.rows is 4"));
  dense[70] = NAN;
  EXPECT_TRUE(refuses(quantize_4bit(view, {}, result), "row 2, column 6"));
  EXPECT_EQ(dequantized(result.view()), std::vector<float>(128, 1));
}

}  // namespace
}  // namespace warp::test
