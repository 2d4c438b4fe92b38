// Sizes at which 32-bit offsets and grid limits give out.
#include "kernels/bitmask_case.h"
#include "kernels/gemv_case.h"

namespace warp::test {
namespace {

#ifdef WARPSAFE_BACKEND_SIM
constexpr bool simulated = true;
#else
constexpr bool simulated = false;
#endif

#ifdef __SANITIZE_ADDRESS__
#define SKIP_UNDER_ASAN() GTEST_SKIP() << "too slow under ASan"
#else
#define SKIP_UNDER_ASAN() static_cast<void>(0)
#endif

template <class T>
void write(T* device, const std::vector<T>& values) {
  must(WARPSAFE_GPU(Memcpy)(device, values.data(), values.size() * sizeof(T),
                            WARPSAFE_GPU(MemcpyHostToDevice)));
}

WARPSAFE_SUITE(Large, device_test);

TEST_P(Large, BitmaskOfMoreThanTwoToThe31Logits) {
  SKIP_UNDER_ASAN();
  constexpr std::int64_t columns = 128256;
  constexpr std::int64_t words = columns / 32;
  constexpr std::int32_t boundary_row = (std::int64_t{1} << 31) / columns;
  constexpr std::int32_t rows = boundary_row + 3;
  buffer<std::uint16_t> logits;
  if (!logits.allocate(rows * columns).ok()) {
    GTEST_SKIP() << "needs 4.3 GB";
  }
  const std::vector<std::int32_t> checked = {0, boundary_row / 2, boundary_row, rows - 1};
  const auto before = random_source(1).integers<std::uint16_t>(columns);
  for (const std::int32_t row : checked) {
    write(logits.data() + row * columns, before);
  }

  // A mask stride of 1 gives each row other bits from little memory.
  const auto mask = random_source(2).integers<std::uint32_t>(rows + words);
  device_array<std::uint32_t> device_mask(mask);
  device_array<std::int32_t> indices(checked);
  bitmask_options options;
  if (simulated) {
    options.indices = indices;  // So that a laptop need not back every page.
  }
  must(apply_token_bitmask(dtype::bf16, {logits.data(), rows, columns},
                           {device_mask.data(), rows, words, 1}, options, nullptr));

  for (const std::int32_t row : checked) {
    std::vector<std::uint16_t> expected = before;
    for (std::int64_t column = 0; column < columns; ++column) {
      if ((mask[row + column / 32] >> column % 32 & 1U) == 0) {
        expected[column] = minus_infinity_bits(dtype::bf16);
      }
    }
    std::vector<std::uint16_t> found(columns);
    must(WARPSAFE_GPU(Memcpy)(found.data(), logits.data() + row * columns,
                              columns * sizeof(std::uint16_t), WARPSAFE_GPU(MemcpyDeviceToHost)));
    EXPECT_TRUE(found == expected) << "row " << row;
  }
}

TEST_P(Large, GemvOfMoreThanTwoToThe31Weights) {
  if (simulated) {
    GTEST_SKIP() << "too slow on the simulator; an AMD build runs it emulated";
  }
  // The matrix repeats a checked one. Its height is prime, so a wrapped offset lands on another
  // row.
  constexpr std::int64_t inputs = 8192;
  constexpr std::int64_t period = 257;
  constexpr std::int64_t repeats = (std::int64_t{1} << 31) / (period * inputs) + 2;
  constexpr std::int64_t outputs = repeats * period;
  const gemv_case tile(dtype::fp32, 1, period, inputs);
  const std::vector<float> expected = tile.check();

  buffer<std::uint8_t> packed;
  buffer<float> absmax;
  if (!packed.allocate(outputs * inputs / 2).ok() || !absmax.allocate(outputs * inputs / 64).ok()) {
    GTEST_SKIP() << "needs 1.3 GB";
  }
  for (std::size_t repeat = 0; repeat < repeats; ++repeat) {
    write(packed.data() + repeat * tile.packed.size(), tile.packed);
    write(absmax.data() + repeat * tile.absmax.size(), tile.absmax);
  }
  device_array<float> x(tile.x);
  device_array<float> y(std::vector<float>(outputs, NAN));
  must(gemv_4bit(dtype::fp32, {x.data(), 1, inputs},
                 {outputs, inputs, 64, quant_type::nf4, packed, {}, absmax, {}, {}, nullptr}, {},
                 {y.data(), 1, outputs}, nullptr));

  const std::vector<float> found = y.read();
  for (std::int64_t n = 0; n < outputs; ++n) {
    ASSERT_NEAR(found[n], expected[n % period], 1e-3) << "output " << n;
  }
}

TEST_P(Large, GemvOfMoreRowTilesThanAGridHas) {
  if (simulated) {
    GTEST_SKIP() << "too slow on the simulator";
  }
  gemv_case(dtype::bf16, 16 * device_.max_grid_y + 21, 2, 3).check();
}

}  // namespace
}  // namespace warp::test
