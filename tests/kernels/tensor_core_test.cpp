// What only NVIDIA's paths have: blocks that take many tiles, clusters, and dependent launch.
#include <warp/quantize_4bit.h>

#include <array>

#include "gemv/problem.h"
#include "kernels/gemv_case.h"
#include "kernels/hopper_calls.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(TensorCores, device_test);

#define SKIP_WITHOUT_TENSOR_CORES()                                                   \
  if (detail::compute_capability(device_.architecture) == 0 || !has_matrix_cores()) { \
    GTEST_SKIP() << "needs sm_80 or later";                                           \
  }

TEST_P(TensorCores, BlocksTakeSeveralPassesOfTiles) {
  SKIP_WITHOUT_TENSOR_CORES();
  const std::int64_t outputs = 16 * 9 * device_.compute_units + 37;
  for (const int rows : {1, 4, 7, 16, 19}) {
    SCOPED_TRACE(std::to_string(rows) + " rows");
    gemv_case(dtype::bf16, rows, outputs, 2112, {quant_type::nf4, 64, true}).check();
    gemv_case call(dtype::fp16, rows, outputs, 352, {quant_type::custom, 128, false});
    call.draw_bias();
    call.check();
  }
}

TEST_P(TensorCores, TakeRowsOfAnyLengthAndAnXOfAnyAlignment) {
  SKIP_WITHOUT_TENSOR_CORES();
  int on_tensor_cores = 0;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    random_source random(seed);
    const int rows = random.between(1, random.pick({2, 8, 40}));
    const int spacing = 1 << seed % 6;
    const int inputs = spacing * random.between(1, random.pick({200, 3000, 9000}) / spacing);
    gemv_case call(seed / 6 % 2 == 0 ? dtype::bf16 : dtype::fp16, rows,
                   random.between(2000000, 6000000) / std::max(inputs, 200), inputs,
                   {random.pick({quant_type::nf4, quant_type::custom}), random.pick({32, 64, 512}),
                    random.chance(0.5)});
    call.x_gap = random.pick({0, 0, 3, 8});
    call.x_offset = spacing == 32 || random.chance(0.2) ? random.between(1, 7) : 0;
    call.options.dependent_launch = random.chance(0.2);
    call.draw_bias();
    call.check();
    on_tensor_cores += call.path == gemv_path::tensor_core ? 1 : 0;
  }
  EXPECT_GT(on_tensor_cores, 30);
}

// A chunk then holds the end of one row and the start of the next.
TEST_P(TensorCores, AnInfiniteScaleSpoilsOnlyTheRowsOfItsBlock) {
  SKIP_WITHOUT_TENSOR_CORES();
  gemv_case call(dtype::bf16, 3, 4000, 1040, {quant_type::nf4, 32, false});
  call.set_weights([](auto /*n*/, auto /*k*/) { return 15; });
  call.x.assign(call.x.size(), 1);
  // The last block of output 1, which ends a chunk, and the one that outputs 4 and 5 share.
  call.absmax[2 * 1040 / 32 - 1] = call.absmax[5 * 1040 / 32] = INFINITY;
  const std::vector<float> y = call.check();
  EXPECT_EQ(call.path, gemv_path::tensor_core);
  EXPECT_EQ(std::count(y.begin(), y.end(), INFINITY), 3 * call.rows);
}

// Sizes on both sides of every tile's edge, so that each shape and many cluster sizes are chosen.
TEST_P(TensorCores, ManyRowsMatchTheReferenceOnRandomCalls) {
  SKIP_WITHOUT_TENSOR_CORES();
  int on_hopper = 0;
  for (std::uint32_t seed = 0; seed < 120; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    random_source random(seed);
    const gemv_format format{random.pick({quant_type::nf4, quant_type::fp4, quant_type::custom}),
                             random.pick({32, 64, 64, 64, 128, 4096}), random.chance(0.5)};
    const int rows = random.between(5, random.pick({8, 16, 32, 64, 128, 300}));
    const int outputs = random.between(1, random.pick({600, 5000, 20000}));
    const int most_inputs = std::clamp(150000000 / rows / outputs, 256, 20000);
    const int unit = random.pick({32, 64, 256});
    gemv_case call(seed % 2 == 0 ? dtype::bf16 : dtype::fp16, rows, outputs,
                   unit * random.between(1, most_inputs / unit), format);
    call.x_gap = random.pick({0, 8});
    call.y_gap = random.between(0, 1);
    call.options.dependent_launch = random.chance(0.2);
    if (random.chance(0.5)) {
      call.draw_bias();
    }
    call.check();
    on_hopper += call.path == gemv_path::hopper ? 1 : 0;
  }
  std::int64_t limit = 0;
  must(gemv_4bit_row_limit(dtype::bf16, 4096, {}, limit));
  EXPECT_EQ(on_hopper > 40, limit >= 256) << on_hopper << " calls took the Hopper path";
}

TEST_P(TensorCores, EveryHopperShapeMatchesTheReference) {
  if (!detail::has_hopper(device_)) {
    GTEST_SKIP() << "needs sm_90";
  }
  for (const auto& [shape, work] : a_call_for_each_hopper_shape()) {
    SCOPED_TRACE("shape " + std::to_string(shape));
    const dtype type = shape % 2 == 0 ? dtype::bf16 : dtype::fp16;
    gemv_case call(type, work.rows, work.outputs, work.inputs,
                   {quant_type::nf4, work.step_inputs, shape % 3 == 0});
    call.other_path = gemv_path::hopper;
    call.other_kernel = [&](auto x, const weights_4bit& weights, const void* bias, auto y) {
      return detail::launch_hopper(type, detail::describe(type, x, weights, bias, y), device_,
                                   nullptr, false);
    };
    call.check();
  }
}

TEST_P(TensorCores, RaiseTheRowLimitAsTheManualSays) {
  const auto limit = [](dtype type, int inputs, int blocksize) {
    std::int64_t rows = 0;
    must(gemv_4bit_row_limit(type, inputs, blocksize, {}, rows));
    return rows;
  };
  EXPECT_EQ(limit(dtype::fp32, 4096, 64), 16);
  for (const auto& [inputs, blocksize, elsewhere, on_hopper] : {std::array{500, 64, 16, 16},
                                                                {504, 64, 32, 32},
                                                                {4111, 64, 32, 32},
                                                                {128, 64, 64, 256},
                                                                {2080, 64, 64, 384},
                                                                {4096, 32, 64, 384},
                                                                {896, 64, 64, 512},
                                                                {1024, 64, 64, 1024}}) {
    const int expected = detail::has_hopper(device_) ? on_hopper : elsewhere;
    EXPECT_EQ(limit(dtype::bf16, inputs, blocksize), has_matrix_cores() ? expected : 16) << inputs;
  }
}

TEST_P(TensorCores, TallTilesTakeSeveralRoundsAndRepeatTheirBits) {
  SKIP_WITHOUT_TENSOR_CORES();
  for (const auto& [rows, outputs, inputs] :
       {std::array{250, 20002, 320}, {90, 40000, 576}, {256, 1024, 8192}, {30, 16000, 2048}}) {
    const gemv_case call(dtype::bf16, rows, outputs, inputs, {quant_type::nf4, 64, true});
    EXPECT_TRUE(call.check() == call.check()) << rows << " rows";
  }
}

// The Plan tests hold that an H100 adds in place at this size.
gemv_case tallest_tiles(dtype type) { return {type, 256, 14336, 512}; }

TEST_P(TensorCores, TheTallestTilesTakeBlocksOf32) {
  SKIP_WITHOUT_TENSOR_CORES();
  gemv_case call(dtype::fp16, 256, 14336, 512, {quant_type::custom, 32, true});
  call.draw_bias();
  call.check();
}

TEST_P(TensorCores, AnInfiniteScaleSpoilsOneOutputOfManyRows) {
  SKIP_WITHOUT_TENSOR_CORES();
  for (gemv_case call : {gemv_case(dtype::bf16, 100, 3000, 320), tallest_tiles(dtype::bf16),
                         tallest_tiles(dtype::fp16)}) {
    call.set_weights([](auto /*n*/, auto /*k*/) { return 15; });
    call.x.assign(call.x.size(), 1);
    const std::int64_t blocks = call.inputs / 64;
    call.absmax[blocks] = call.absmax[blocks + 1] = call.absmax[2 * blocks - 1] = INFINITY;
    const std::vector<float> y = call.check();
    EXPECT_EQ(std::count(y.begin(), y.end(), INFINITY), call.rows);
  }
}

TEST_P(TensorCores, ScalesMayBeZeroNegativeOrFarApart) {
  SKIP_WITHOUT_TENSOR_CORES();
  for (const dtype type : {dtype::bf16, dtype::fp16}) {
    gemv_case call = tallest_tiles(type);
    // x makes up for each block's power of two, so that every block counts in y.
    const int far = type == dtype::bf16 ? 100 : 12;
    const std::array<int, 8> powers = {0, far, -far, far, 0, -far, -far, 1};
    random_source random(5);
    for (std::size_t i = 0; i < call.absmax.size(); ++i) {
      call.absmax[i] *= std::ldexp(random.pick({1.0F, 1.0F, -1.0F, 0.0F}), powers[i % 8]);
      call.absmax[i] = random.chance(0.05) ? 0x1p-140F : call.absmax[i];
    }
    for (std::size_t i = 0; i < call.x.size(); ++i) {
      call.x[i] = std::ldexp(call.x[i], -powers[i / 64 % 8]);
    }
    call.check();
  }
}

// Each launch reads as x what the one before it wrote, and overwrites that one's x.
void expect_dependent_launches_to_chain(std::int64_t size) {
  constexpr std::int64_t most_rows = 100;
  random_source random(9);
  const float unit_gain = std::sqrt(3.0F / static_cast<float>(size));
  const std::vector<float> dense = random.reals(size * size, -unit_gain, unit_gain);
  owned_weights_4bit host;
  owned_weights_4bit weights;
  must(quantize_4bit({dense.data(), size, size}, {quant_type::nf4, 64, true, {}}, host));
  must(upload_4bit(host.view(), weights));
  std::vector<std::uint16_t> start;
  for (const float value : random.reals(2 * most_rows * size, -1, 1)) {
    start.push_back(bf16(value).bits);
  }

  const auto chained = [&](std::int64_t rows, gemv_options options) {
    device_array<std::uint16_t> vectors(start);
    graph captured([&](stream_t stream) {
      for (int i = 0; i < 20; ++i) {
        WARPSAFE_TRY(gemv_4bit(
            dtype::bf16, {vectors.data() + i % 2 * rows * size, rows, size}, weights.view(), {},
            {vectors.data() + (i + 1) % 2 * rows * size, rows, size}, stream, options));
      }
      return status();
    });
    captured.replay();
    return vectors.read();
  };
  gemv_options dependent;
  dependent.dependent_launch = true;
  for (const std::int64_t rows : {std::int64_t{1}, most_rows}) {
    const std::vector<std::uint16_t> expected = chained(rows, {});
    EXPECT_NE(expected, start);
    EXPECT_EQ(chained(rows, dependent), expected);
  }
}

TEST_P(TensorCores, DependentLaunchesSeeEachOthersResults) {
  SKIP_WITHOUT_TENSOR_CORES();
  expect_dependent_launches_to_chain(2048);
  expect_dependent_launches_to_chain(128);  // On the paths for small calls.
}

}  // namespace
}  // namespace warp::test
