#include <warp/quantize_4bit.h>

#include <array>

#include "kernels/gemv_case.h"

namespace warp::test {
namespace {

constexpr int nf4_one = 15;
constexpr int nf4_zero = 7;

WARPSAFE_SUITE(Gemv, device_test);

TEST_P(Gemv, IdentityWeightsReturnTheInput) {
  for (const dtype type : every_dtype) {
    for (const bool nested : {false, true}) {
      gemv_case call(type, 1, 256, 256, {quant_type::nf4, 64, nested});
      call.set_weights([](auto n, auto k) { return n == k ? nf4_one : nf4_zero; });
      for (int k = 0; k < 256; ++k) {
        call.x[k] = static_cast<float>(k - 100) / 4;  // Exact in every type.
      }
      EXPECT_EQ(call.check(), call.x);
    }
  }
}

TEST_P(Gemv, NeighbouringRowsDoNotShareASum) {
  gemv_case call(dtype::bf16, 1, 2, 64);
  call.set_weights([](auto n, auto /*k*/) { return n == 0 ? nf4_one : nf4_zero; });
  call.x.assign(64, 1);
  EXPECT_EQ(call.check(), (std::vector<float>{64, 0}));
}

TEST_P(Gemv, ScalesFollowTheFlatIndex) {
  for (const int inputs : {1, 16, 33, 80, 96, 1000}) {
    for (const int outputs : {1, 7, 70}) {
      SCOPED_TRACE(std::to_string(outputs) + " x " + std::to_string(inputs));
      gemv_case(dtype::fp32, 1, outputs, inputs).check_with_portable();
      gemv_case(dtype::fp16, 3, outputs, inputs, {quant_type::fp4, 64, true}).check_with_portable();
    }
  }
}

TEST_P(Gemv, ZeroOrNoInputGivesTheBias) {
  for (const int inputs : {128, 0}) {
    gemv_case call(dtype::fp16, 2, 19, inputs);
    call.x.assign(call.x.size(), 0);
    call.bias.assign(19, 1);
    EXPECT_EQ(call.check(), std::vector<float>(38, 1));
  }
}

TEST_P(Gemv, HandlesEveryRowCountAndTiles) {
  for (const dtype type : every_dtype) {
    for (const int rows : {1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 32, 37}) {
      SCOPED_TRACE(std::to_string(rows) + " rows");
      gemv_case(type, rows, 21, 2112, {quant_type::nf4, 64, true}).check_with_portable();
      gemv_case(type, rows, 21, 77).check_with_portable();
    }
  }
}

// On the tiled path, small layers take lower tiles than their rows would fill.
TEST_P(Gemv, LargerLayersTakeTheTallestTiles) {
  for (const int inputs : {64, 44, 41}) {
    SCOPED_TRACE(std::to_string(inputs) + " inputs");
    gemv_case(dtype::fp32, 19, 1030, inputs).check_with_portable();
  }
  gemv_case call(dtype::bf16, 21, 8 * device_.compute_units + 5, 109);
  call.options.tiled = true;
  call.check();
}

// x's rows start at every place in a packet, and NaN lies on both sides of each.
TEST_P(Gemv, TheTiledPathReadsInputsAtEveryAlignment) {
  for (const int inputs : {71, 72, 73, 135}) {
    SCOPED_TRACE(std::to_string(inputs) + " inputs");
    gemv_case call(dtype::fp16, 9, 3, inputs);
    call.x_gap = 1 + inputs % 2;
    call.options.tiled = true;
    call.check();
  }
}

TEST_P(Gemv, ReadsWeightsAtEveryAlignment) {
  gemv_case call(dtype::fp32, 2, 9, 2080, {quant_type::nf4, 32, false});
  for (call.packed_offset = 0; call.packed_offset < 16; ++call.packed_offset) {
    SCOPED_TRACE("offset " + std::to_string(call.packed_offset));
    call.check_with_portable();
  }
}

TEST_P(Gemv, MatchesTheReferenceOnRandomCalls) {
  for (std::uint32_t seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    random_source random(seed);
    const gemv_format format{random.pick({quant_type::nf4, quant_type::fp4, quant_type::custom}),
                             32 << random.between(0, 7), random.chance(0.5)};
    const bool aligned = random.chance(0.5);
    const int rows = random.between(1, random.pick({2, 20}));
    const int outputs = random.between(1, 50);
    const int inputs = aligned ? 32 * random.between(1, 150) : random.between(1, 2500);
    gemv_case call(every_dtype[seed % 3], rows, outputs, inputs, format);
    call.x_gap = random.pick({0, 8, aligned ? 16 : 1});
    call.x_offset = aligned ? 0 : random.between(0, 3);
    call.packed_offset = aligned ? 0 : random.between(0, 15);
    if (random.chance(0.5)) {
      call.draw_bias();
    }
    call.check_with_portable();
  }
}

// Without matrix cores this runs their plain version, which is slow, so the calls are small.
TEST_P(Gemv, TheTiledPathMatchesTheReferenceOnRandomCalls) {
  for (std::uint32_t seed = 0; seed < 24; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    random_source random(seed);
    const gemv_format format{random.pick({quant_type::nf4, quant_type::fp4, quant_type::custom}),
                             32 << random.between(0, 3), random.chance(0.5)};
    const bool aligned = seed % 2 == 0;
    const int rows =
        std::array{1, 17, 33}[seed % 3] + random.between(0, 15 * static_cast<int>(1 + seed % 3));
    const int inputs = random.between(1, seed % 3 == 0 ? 1300 : 600);
    gemv_case call(seed / 6 % 2 == 0 ? dtype::bf16 : dtype::fp16, rows, random.between(1, 40),
                   aligned ? (inputs + 31) / 32 * 32 : inputs, format);
    call.x_gap = random.chance(0.5) || aligned ? static_cast<int>(-call.inputs & 15) : 1;
    call.packed_offset = aligned ? 0 : random.between(0, 15);
    call.options.tiled = true;
    call.draw_bias();
    call.check();
    EXPECT_EQ(call.path, gemv_path::tiled);
  }
}

// A layer this tall gives each block two tiles of outputs. Its rows end on and off a stage's edge.
TEST_P(Gemv, TheTiledPathSharesXBetweenOutputsOfATallLayer) {
  for (const auto& [rows, inputs] : {std::array{16, 64}, {3, 512}, {9, 1216}}) {
    SCOPED_TRACE(std::to_string(inputs) + " inputs");
    gemv_case call(rows == 3 ? dtype::fp16 : dtype::bf16, rows,
                   32 * device_.compute_units + rows + 4, inputs,
                   {quant_type::nf4, rows == 3 ? 128 : 64, rows != 3});
    call.options.tiled = true;
    call.draw_bias();
    call.check();
  }
}

// Inputs share a scale in runs of 64 only if the blocksize and the row both allow it. The outputs
// pass several nested scales, each partway through a row.
TEST_P(Gemv, FewRowsFindEveryScale) {
  for (const int blocksize : {32, 64, 256}) {
    for (const int inputs : {1056, 1088}) {
      for (const int rows : {1, 2, 5}) {
        SCOPED_TRACE(testing::Message()
                     << rows << " x " << inputs << " in blocks of " << blocksize);
        const bool nested = (rows == 2) == (inputs == 1056);
        gemv_case(rows == 2 ? dtype::fp16 : dtype::bf16, rows, 70, inputs,
                  {quant_type::nf4, blocksize, nested})
            .check();
      }
    }
  }
}

TEST_P(Gemv, OnlyRdnaMultipliesItsFewestRowsInPairs) {
  const bool has_pairs = detail::starts_with(device_.architecture, "gfx1") && has_matrix_cores();
  const auto is_paired = [](dtype type, int rows, int inputs, gemv_options options = {}) {
    gemv_case call(type, rows, 5, inputs);
    call.options = options;
    call.check();
    return call.path == gemv_path::paired;
  };
  EXPECT_EQ(is_paired(dtype::bf16, 1, 1056), has_pairs);
  EXPECT_EQ(is_paired(dtype::fp16, 2, 1056), has_pairs);
  EXPECT_FALSE(is_paired(dtype::bf16, 3, 1056));
  EXPECT_FALSE(is_paired(dtype::bf16, 1, 1040));
  EXPECT_FALSE(is_paired(dtype::fp32, 1, 1056));
  EXPECT_FALSE(is_paired(dtype::bf16, 1, 1056, {/*portable=*/true}));
}

TEST_P(Gemv, HandlesAModelSizedLayer) {
  gemv_case call(dtype::bf16, 1, 1024, 4096, {quant_type::nf4, 64, true});
  call.draw_bias();
  call.check();
}

TEST_P(Gemv, GivesTheSameBitsOnEveryRun) {
  for (const dtype type : {dtype::fp32, dtype::bf16}) {
    for (const int rows : {1, 3}) {
      const gemv_case call(type, rows, 130, 4160, {quant_type::nf4, 64, true});
      const std::vector<float> first = call.check();
      for (int repeat = 0; repeat < 3; ++repeat) {
        EXPECT_EQ(call.check(), first);
      }
    }
  }
}

TEST_P(Gemv, AnInfiniteScaleSpoilsOnlyItsOwnOutput) {
  for (const bool tiled : {false, true}) {
    gemv_case call(dtype::bf16, 1, 3, 64);
    call.set_weights([](auto /*n*/, auto /*k*/) { return nf4_one; });
    call.x.assign(64, 1);
    call.absmax[1] = INFINITY;
    call.options.tiled = tiled;
    for (const int offset : {0, 1}) {
      call.packed_offset = offset;
      EXPECT_EQ(call.check(), (std::vector<float>{64, INFINITY, 64}));
    }
  }
}

TEST(GemvAcrossDevices, GivesTheSameBitsAtBothWidths) {
  const std::vector<device> devices = covered_devices();
  if (devices.empty() || devices.front().lanes == devices.back().lanes) {
    GTEST_SKIP() << "needs a device of each width";
  }
  gemv_case call(dtype::fp32, 2, 50, 5000);
  for (const gemv_path path : {gemv_path::fine, gemv_path::portable}) {
    call.options.portable = path == gemv_path::portable;
    must(set_device(devices.front().ordinal));
    const std::vector<float> first = call.check();
    must(set_device(devices.back().ordinal));
    EXPECT_EQ(call.check(), first);
    EXPECT_EQ(call.path, path);
  }
}

TEST_P(Gemv, ReplaysInAGraphWithANewInput) {
  constexpr std::int64_t size = 96;
  random_source random(5);
  const std::vector<float> dense = random.reals(size * size, -1, 1);
  owned_weights_4bit host;
  owned_weights_4bit weights;
  must(quantize_4bit({dense.data(), size, size}, {quant_type::nf4, 64, true, {}}, host));
  must(upload_4bit(host.view(), weights));
  device_array<float> x(random.reals(size, -1, 1));
  device_array<float> replayed(std::vector<float>(size, NAN));
  device_array<float> eager(std::vector<float>(size, NAN));
  const auto multiply = [&](float* y, stream_t stream) {
    return gemv_4bit(dtype::fp32, {x.data(), 1, size}, weights.view(), {}, {y, 1, size}, stream);
  };

  graph captured([&](stream_t stream) { return multiply(replayed.data(), stream); });
  x.assign(random.reals(size, -1, 1));
  captured.replay();
  must(multiply(eager.data(), nullptr));
  EXPECT_EQ(replayed.read(), eager.read());
}

}  // namespace
}  // namespace warp::test
