// The host's arithmetic behind NVIDIA's paths, on devices that need not be here.
#include "gemv/hopper/plan.h"

#include <cmath>
#include <utility>

#include "gemv/hopper/shapes.h"
#include "gemv/recent_plans.h"
#include "gemv/tensor_core/plan.h"
#include "kernels/hopper_calls.h"
#include "support/device_test.h"
#include "support/random.h"

namespace warp::test {
namespace {

constexpr device card(int compute_units, int shared_kib) {
  device result{};
  result.compute_units = compute_units;
  result.shared_memory_per_unit = shared_kib * 1024;
  result.max_grid_y = 65535;
  result.shared_memory_reserved = 1024;
  return result;
}

constexpr device h100 = card(132, 228);
constexpr device a100 = card(108, 164);
constexpr device rtx_4090 = card(128, 100);

int resident_on_a_unit(const device& on, const detail::tensor_core::plan& chosen) {
  return static_cast<int>(on.shared_memory_per_unit /
                          (chosen.shared_bytes + on.shared_memory_reserved));
}

TEST(Plan, ResidentBlocksFitTheDevicesSharedMemory) {
  for (const auto& [on, per_unit] : {std::pair{h100, 4}, {a100, 3}, {rtx_4090, 2}}) {
    const auto chosen = detail::tensor_core::plan_with({1, 14336, 128, false}, on, 0);
    EXPECT_EQ(chosen.blocks, per_unit * on.compute_units);
    EXPECT_GE(resident_on_a_unit(on, chosen), per_unit);
  }
}

TEST(Plan, FewerResidentBlocksTakeLonger) {
  const auto time_on = [](const device& on) {
    return detail::tensor_core::plan_with({1, 14336, 128, false}, on, 0).microseconds;
  };
  EXPECT_GT(time_on(card(132, 48)), 1.5F * time_on(h100));
}

TEST(Plan, FewDependentBlocksCannotCrowdOnAUnit) {
  using detail::tensor_core::plan_with;
  EXPECT_GT(resident_on_a_unit(h100, plan_with({1, 512, 64, false}, h100, 0)), 2);
  EXPECT_EQ(resident_on_a_unit(h100, plan_with({1, 512, 64, true}, h100, 0)), 2);
}

TEST(Plan, TensorCoreBlocksHoldTheirSumsForAnyCallOnAnyCard) {
  using namespace detail::tensor_core;
  random_source random(11);
  for (int i = 0; i < 3000; ++i) {
    const device on = random.pick({h100, a100, rtx_4090, card(2, 64)});
    const workload work{random.between(1, random.pick({16, 300, 1000000})),
                        random.between(1, random.pick({200, 30000, 3000000})),
                        random.between(1, 400), random.chance(0.5)};
    const plan chosen = fastest_plan(work, on);
    ASSERT_TRUE(std::isfinite(chosen.microseconds)) << "draw " << i;
    const shape& block = shapes[chosen.shape];
    const auto bands = detail::divide_up<std::int64_t>(work.outputs, block.band_outputs());
    ASSERT_GE(chosen.blocks, 1);
    ASSERT_LE(chosen.blocks, bands);
    ASSERT_GE((chosen.shared_bytes - block.fixed_bytes()) / block.band_bytes() *
                  std::int64_t{chosen.blocks},
              bands);
    ASSERT_GE(resident_on_a_unit(on, chosen), 1);
    ASSERT_LE(detail::divide_up<std::int64_t>(work.rows, block.rows), 65535);
  }
}

TEST(Plan, IsChosenOnceAndNeverGivenToAnotherCall) {
  detail::recent_plans<std::int64_t> recent;
  int chosen = 0;
  // More calls than it has places, the first of them all zeros.
  for (std::int64_t rows = 0; rows < 2000; ++rows) {
    for (int repeat = 0; repeat < 3; ++repeat) {
      const auto choose = [&] {
        ++chosen;
        return rows + 7;
      };
      ASSERT_EQ(recent.get({rows}, choose), rows + 7);
    }
  }
  EXPECT_EQ(chosen, 2000);
}

// One that is never chosen would only slow the build, and go untested.
TEST(Plan, AnH100ChoosesEveryHopperShape) {
  EXPECT_EQ(a_call_for_each_hopper_shape().size(), detail::hopper::shape_count);
}

// The two models are fitted apart, so a change to either can move the point where they cross.
TEST(Plan, AnH100TakesTheHopperPathForSixteenRowsOfALargeLayer) {
  for (const auto& [outputs, inputs] : {std::pair{14336, 4096}, {4096, 14336}, {28672, 8192}}) {
    for (const int step_inputs : {32, 64}) {
      const detail::tensor_core::workload work{16, outputs, inputs / 32, false, step_inputs == 64};
      EXPECT_LT(
          detail::hopper::fastest_plan({16, outputs, inputs, step_inputs}, whole_h100).microseconds,
          detail::tensor_core::fastest_plan(work, h100).microseconds)
          << outputs << " x " << inputs << " in steps of " << step_inputs;
    }
  }
}

// The TensorCores tests of extreme scales count on this.
TEST(Plan, AnH100AddsInPlaceForManyRowsOfAWideLayer) {
  using namespace detail::hopper;
  for (const int step_inputs : {32, 64}) {
    EXPECT_TRUE(
        shapes[fastest_plan({256, 14336, 512, step_inputs}, whole_h100).shape].adds_in_place());
  }
}

TEST(Plan, HopperTilesCoverAnyCallOnAnyCard) {
  using namespace detail::hopper;
  // A whole H100, one with fewer units, and a slice of one that holds no large cluster.
  const capacity cards[] = {
      whole_h100, {{0, 114, 114, 102, 104, 95, 84, 98, 88}}, {{0, 6, 6, 6, 4, 5, 6, 0, 0}}};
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
