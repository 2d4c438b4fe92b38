// What only NVIDIA's path has: resident blocks that take many tiles, and dependent launch.
#include <warp/quantize_4bit.h>

#include "kernels/gemv_case.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(TensorCores, device_test);

#define SKIP_WITHOUT_TENSOR_CORES()         \
  if (!has_tensor_cores()) {                \
    GTEST_SKIP() << "needs sm_80 or later"; \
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

// Each launch reads as x what the one before it wrote, and overwrites that one's x.
TEST_P(TensorCores, DependentLaunchesSeeEachOthersResults) {
  SKIP_WITHOUT_TENSOR_CORES();
  constexpr std::int64_t size = 2048;
  random_source random(9);
  const float unit_gain = std::sqrt(3.0F / size);
  const std::vector<float> dense = random.reals(size * size, -unit_gain, unit_gain);
  owned_weights_4bit host;
  owned_weights_4bit weights;
  must(quantize_4bit({dense.data(), size, size}, {quant_type::nf4, 64, true, {}}, host));
  must(upload_4bit(host.view(), weights));
  std::vector<std::uint16_t> start;
  for (const float value : random.reals(2 * size, -1, 1)) {
    start.push_back(bf16(value).bits);
  }

  const auto chained = [&](gemv_options options) {
    device_array<std::uint16_t> vectors(start);
    graph captured([&](stream_t stream) {
      for (int i = 0; i < 20; ++i) {
        WARPSAFE_TRY(gemv_4bit(dtype::bf16, {vectors.data() + i % 2 * size, 1, size},
                               weights.view(), {}, {vectors.data() + (i + 1) % 2 * size, 1, size},
                               stream, options));
      }
      return status();
    });
    captured.replay();
    return vectors.read();
  };
  gemv_options dependent;
  dependent.dependent_launch = true;
  const std::vector<std::uint16_t> expected = chained({});
  EXPECT_NE(expected, start);
  EXPECT_EQ(chained(dependent), expected);
}

}  // namespace
}  // namespace warp::test
