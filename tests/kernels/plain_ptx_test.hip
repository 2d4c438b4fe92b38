// The tensor-core kernel's own source in the simulator, over plain versions of its instructions.
#include "gemv/tensor_core/launch.h"
#include "kernels/gemv_case.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(PlainPtx, device_test);

TEST_P(PlainPtx, TensorCoreShapesMatchTheReference) {
  using namespace detail::tensor_core;
  if (device_.lanes != lanes) {
    GTEST_SKIP() << "PTX's fragments are for the other width";
  }
  for (int seed = 0; seed < 16 * shape_count; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    random_source random(seed);
    const int index = seed % shape_count;
    const shape& block = shapes[index];
    if (block.fixed_bytes() + block.band_bytes() > device_.shared_memory_per_unit) {
      continue;  // A lower block with the same rows stands for it.
    }
    const int chunks =
        random.between(1, random.pick({1, 3, 2 * block.warps}) * block.slice_chunks());
    // Half of the calls have phases, or an x that is not aligned.
    const bool is_aligned = seed / shape_count % 2 == 0;
    const int spacing = is_aligned ? 0 : random.pick({0, 1, 4, 8, 8, 16});
    const int missing = spacing == 0 ? 0 : spacing * random.between(1, 31 / spacing);
    const int phases = spacing == 0 || chunks > 4 ? 1 : detail::weights_per_chunk / spacing;
    gemv_case call(
        dtype::bf16, random.between(1, block.rows + 1),
        random.between(1, std::max(4, phases + 1) * block.band_outputs()),
        detail::weights_per_chunk * (chunks + (random.chance(0.7) ? chunks % 2 : 0)) - missing,
        {random.pick({quant_type::nf4, quant_type::custom}), random.pick({32, 64, 64, 256}),
         random.chance(0.5)});
    call.x_gap = random.pick({0, 8, is_aligned ? 16 : 1});
    call.x_offset = is_aligned || random.chance(0.6) ? 0 : random.between(1, 7);
    if (random.chance(0.5)) {
      call.draw_bias();
    }
    call.other_kernel = [&](auto x, const weights_4bit& weights, const void* bias, auto y) {
      const detail::gemv_problem problem = detail::describe(call.type, x, weights, bias, y);
      // So few units that a block has several bands, and a warp several tiles.
      device small = device_;
      small.compute_units = random.between(1, 2);
      const workload work = workload_of(problem, seed % 3 == 0);
      return launch_plan<bf16>(problem, plan_with(work, small, index), nullptr, work.is_dependent);
    };
    call.check();
  }
}

}  // namespace
}  // namespace warp::test
