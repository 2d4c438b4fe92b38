// The two kernels for small calls, in every shape. Few of those are chosen for a call of this size.
#include <algorithm>
#include <cmath>

#include "gemv/small/plan.h"
#include "gemv/small/shapes.h"
#include "kernels/gemv_case.h"

namespace warp::test {
namespace {

namespace small = detail::small;

WARPSAFE_SUITE(SmallGemv, device_test);

gemv_format random_format(random_source& random) {
  return {random.pick({quant_type::nf4, quant_type::fp4, quant_type::custom}),
          random.pick({32, 64, 256}), random.chance(0.5)};
}

void use_plan(gemv_case& call, gemv_path path, small::plan chosen) {
  call.other_path = path;
  call.other_kernel = [type = call.type, path, chosen](auto x, const weights_4bit& weights,
                                                       const void* bias, auto y) {
    const auto launch = path == gemv_path::fine ? small::launch_fine : small::launch_shallow;
    return launch(type, detail::describe(type, x, weights, bias, y), chosen, nullptr, false);
  };
}

TEST_P(SmallGemv, FineShapesMatchTheReference) {
  random_source random(21);
  for (const dtype type : every_dtype) {
    const int bytes = type == dtype::fp32 ? 4 : 2;
    for (int draw = 0; draw < 7 * small::fine_shape_count(bytes); ++draw) {
      const small::fine_shape& block = small::fine_shapes[draw / 7];
      const small::plan chosen{draw / 7, std::max(2 + draw % 7, __builtin_ctz(block.least_parts())),
                               0};
      SCOPED_TRACE(testing::Message() << bytes << " bytes, shape " << chosen.shape << ", "
                                      << (1 << chosen.part_shift) << " parts");
      const int block_outputs = (small::fine_threads >> chosen.part_shift) * block.outputs;
      const int units = random.between(1, (2 * block.depth + 1) << chosen.part_shift);
      gemv_case call(type, random.between(1, block.rows + 1), random.between(1, block_outputs + 3),
                     std::int64_t{units} * block.unit(bytes), random_format(random));
      call.x_gap = random.pick({0, block.in_packets ? 8 : 1});
      call.x_offset = call.packed_offset = block.in_packets ? 0 : random.between(0, 3);
      if (random.chance(0.5)) {
        call.draw_bias();
      }
      use_plan(call, gemv_path::fine, chosen);
      call.check();
    }
  }
}

TEST_P(SmallGemv, ShallowShapesMatchTheReference) {
  random_source random(22);
  for (int draw = 0; draw < 6 * small::shallow_shape_count; ++draw) {
    SCOPED_TRACE("draw " + std::to_string(draw));
    const small::shallow_shape& block = small::shallow_shapes[draw / 6];
    const int chunks = draw % 6 == 0 ? 2 * block.depth + 1 : random.between(1, block.depth + 1);
    const int missing = block.is_aligned ? 0 : draw % 3 * random.pick({8, random.between(1, 15)});
    gemv_case call(draw % 2 == 0 ? dtype::bf16 : dtype::fp16,
                   random.between(1, 16 * block.row_tiles + 5), random.between(1, 75),
                   32 * chunks - missing, random_format(random));
    call.x_gap = random.pick({0, 8});
    call.packed_offset = block.is_aligned ? 0 : random.between(0, 3);
    // Rows of y that start pairs, or only every other one.
    call.y_gap = static_cast<int>(call.outputs % 2) + (draw % 3 == 0 ? 1 : 2);
    if (random.chance(0.5)) {
      call.draw_bias();
    }
    use_plan(call, gemv_path::shallow, {draw / 6, 0, 0});
    call.check();
  }
}

// The outputs' blocks end at the end of a row, and in the middle of a row's last chunk.
TEST_P(SmallGemv, AnInfiniteScaleSpoilsOnlyTheRowsOfItsBlock) {
  const auto check = [](dtype type, gemv_path path, int shape) {
    gemv_case call(type, 1, 6, 48, {quant_type::nf4, 32, false});
    call.set_weights([](auto /*n*/, auto /*k*/) { return 15; });
    call.x.assign(call.x.size(), 1);
    call.absmax[2] = call.absmax[7] = INFINITY;
    use_plan(call, path, {shape, 2, 0});
    EXPECT_EQ(call.check(), (std::vector<float>{48, INFINITY, 48, 48, INFINITY, INFINITY}));
  };
  check(dtype::fp32, gemv_path::fine, 0);
  if (small::has_every_shape) {
    check(dtype::bf16, gemv_path::fine, 0);
    check(dtype::bf16, gemv_path::shallow, small::shallow_shape_count - 1);
  }
}

TEST_P(SmallGemv, TakesSmallLayersAndShortRows) {
  const auto path_of = [](dtype type, int rows, int outputs, int inputs) {
    const gemv_case call(type, rows, outputs, inputs);
    call.check();
    return call.path;
  };
  EXPECT_EQ(path_of(dtype::fp32, 1, 128, 896), gemv_path::fine);
  EXPECT_EQ(path_of(dtype::fp32, 16, 2100, 64), gemv_path::fine);
  EXPECT_EQ(path_of(dtype::fp32, 1, 2048, 2048), gemv_path::portable);
  EXPECT_EQ(path_of(dtype::bf16, 40, 600, 64) == gemv_path::shallow, has_matrix_cores());
  EXPECT_EQ(path_of(dtype::bf16, 1, 128, 896) == gemv_path::fine,
            has_matrix_cores() && detail::compute_capability(device_.architecture) != 0);
}

detail::gemv_problem sized(std::int64_t rows, std::int64_t outputs, std::int64_t inputs) {
  weights_4bit weights;
  weights.outputs = outputs;
  weights.inputs = inputs;
  weights.blocksize = 64;
  return detail::describe(dtype::fp32, {nullptr, rows, inputs}, weights, nullptr, {});
}

TEST(SmallPlan, RefusesWhatItsIndicesOrItsGridCannotHold) {
  const auto fine = [](dtype type, const detail::gemv_problem& problem) {
    return small::fastest_fine_plan(type, problem);
  };
  EXPECT_TRUE(std::isfinite(fine(dtype::fp32, sized(1, 1 << 21, 1024)).microseconds));
  EXPECT_TRUE(std::isinf(fine(dtype::fp32, sized(1, (1 << 21) + 1, 1024)).microseconds));
  EXPECT_TRUE(std::isinf(fine(dtype::fp32, sized(1, 5, 0)).microseconds));
  EXPECT_TRUE(std::isinf(fine(dtype::bf16, sized(300000, 1, 8)).microseconds));
  for (const int inputs : {8, 9}) {
    EXPECT_GE(small::fine_shapes[fine(dtype::fp32, sized(300000, 1, inputs)).shape].rows,
              detail::shifted_tile_rows);
  }
}

}  // namespace
}  // namespace warp::test
