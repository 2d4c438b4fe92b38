// The host's arithmetic behind NVIDIA's paths, on devices that need not be here.
#include "gemv/hopper/plan.h"

#include <cmath>

#include "gemv/hopper/shapes.h"
#include "gemv/tensor_core/residency.h"
#include "support/device_test.h"
#include "support/random.h"

namespace warp::test {
namespace {

device card(int compute_units, int shared_kib) {
  device result{};
  result.compute_units = compute_units;
  result.shared_memory_per_unit = shared_kib * 1024;
  result.shared_memory_reserved = 1024;
  return result;
}

TEST(Plan, ResidentBlocksFitTheDevicesSharedMemory) {
  using detail::tensor_core::plan_residency;
  constexpr int shared = 57 * 1024;
  EXPECT_EQ(plan_residency(card(132, 228), 132 * 6, 3, shared, false).blocks, 3 * 132);  // H100
  EXPECT_EQ(plan_residency(card(108, 164), 108 * 6, 3, shared, false).blocks, 2 * 108);  // A100
  EXPECT_EQ(plan_residency(card(128, 100), 128 * 6, 3, shared, false).blocks, 128);      // RTX 4090
  EXPECT_EQ(plan_residency(card(132, 228), 5, 3, shared, false).blocks, 5);
}

TEST(Plan, TwoDependentBlocksFillAUnit) {
  const int bytes =
      detail::tensor_core::plan_residency(card(132, 228), 256, 3, 57 * 1024, true).shared_bytes;
  EXPECT_EQ(228 * 1024 / (bytes + 1024), 2);
}

TEST(Plan, HopperTilesCoverAnyCallOnAnyCard) {
  using namespace detail::hopper;
  // A whole H100, one with fewer units, and a slice of one that holds no large cluster.
  const capacity cards[] = {{{0, 132, 132, 117, 120, 110, 102, 105, 120}},
                            {{0, 114, 114, 102, 104, 95, 84, 98, 88}},
                            {{0, 6, 6, 6, 4, 5, 6, 0, 0}}};
  random_source random(12);
  for (int i = 0; i < 3000; ++i) {
    const capacity& room = cards[i % 3];
    const int step_inputs = random.pick({32, 64});
    const workload work{random.between(1, random.pick({300, 100000})),
                        random.between(1, random.pick({200, 300000})),
                        step_inputs * random.between(1, 400), step_inputs};
    const plan chosen = fastest_plan(work, room);
    ASSERT_TRUE(std::isfinite(chosen.microseconds)) << "draw " << i;
    const shape& tile = shapes[chosen.shape];
    const std::int64_t tiles = detail::divide_up<std::int64_t>(work.rows, tile.rows) *
                               detail::divide_up<std::int64_t>(work.outputs, chosen.tile_outputs);
    ASSERT_EQ(tile.step_inputs, step_inputs);
    ASSERT_EQ(chosen.tile_outputs % warp_outputs, 0);
    ASSERT_LE(chosen.tile_outputs, tile.output_groups * group_outputs);
    ASSERT_GT(room.blocks[chosen.cluster_blocks], 0);
    ASSERT_LE(chosen.clusters, std::min<std::int64_t>(tiles, 65535));
    ASSERT_TRUE(chosen.clusters == tiles || chosen.cluster_blocks * tile.input_groups == 1);
  }
}

}  // namespace
}  // namespace warp::test
