// Decides whether the tensor-core GEMV can serve a call, and launches it.
#include <warp/launch.h>

#include <algorithm>

#include "gemv/nvidia/operands.h"
#include "gemv/tensor_core/kernel.h"
#include "gemv/tensor_core/residency.h"

namespace warp::detail {
namespace tensor_core {
namespace {

static_assert(targets[0].lanes == lanes,
              "warpsafe: the probed width is not that of PTX's fragments");

/// x has 16-bit elements.
constexpr int x_per_packet = sizeof(packet) / sizeof(std::uint16_t);

/// The kernel counts in 32 bits, which reaches 16 GB of weights.
bool fits_indices(const gemv_problem& problem) {
  constexpr std::int64_t limit = std::int64_t{1} << 30;
  const std::int64_t chunks = problem.weights.inputs / weights_per_chunk;
  return chunks > 0 && (problem.weights.outputs + tile_outputs) * chunks <= limit &&
         (problem.x.rows - 1) * problem.x.stride / x_per_packet <= limit;
}

operands compact(const gemv_problem& problem, bool is_dependent) {
  const weights_4bit& weights = problem.weights;
  auto call = common_operands<operands>(problem);
  call.packed = reinterpret_cast<const packet*>(weights.packed.data);
  call.x = static_cast<const packet*>(problem.x.data);
  call.chunks = static_cast<int>(weights.inputs / weights_per_chunk);
  call.last_chunk = call.outputs * call.chunks - 1;
  call.chunk_to_block_shift = __builtin_ctz(weights.blocksize / weights_per_chunk);
  call.is_dependent = is_dependent;
  call.x_stride = static_cast<unsigned>(problem.x.stride / x_per_packet);
  return call;
}

template <class Kernel>
status launch_shape(const operands& call, const device& current, stream_t stream) {
  const residency plan =
      plan_residency(current, divide_up(call.outputs, tile_outputs), Kernel::max_blocks_per_unit,
                     sizeof(typename Kernel::shared), call.is_dependent);
  launch_options options;
  options.dynamic_shared_bytes = plan.shared_bytes;
  options.dependent = call.is_dependent;
  return launch(body<Kernel>{call}, blocks(plan.blocks, divide_up(call.rows, Kernel::rows)), stream,
                options);
}

/// The lowest tile that holds every row; or, for a small layer, that leaves each block a unit.
int tile_rows(const gemv_problem& problem, const device& current) {
  const auto tiles = divide_up<std::int64_t>(problem.weights.outputs, tile_outputs);
  const std::int64_t passes = std::max<std::int64_t>(current.compute_units / tiles, 1);
  int rows = 2;
  while (rows < max_tile_rows && rows * passes < problem.x.rows) {
    rows *= 2;
  }
  return rows;
}

template <class T, int Rows = 2>
status launch_rows(const operands& call, int rows, const device& current, stream_t stream) {
  if constexpr (Rows < max_tile_rows) {
    if (rows > Rows) {
      return launch_rows<T, 2 * Rows>(call, rows, current, stream);
    }
  }
  const bool pairs_share_a_scale = call.chunk_to_block_shift > 0 && call.chunks % 2 == 0;
  if constexpr (Rows == mma_columns / 2) {
    // Sharing x takes the registers of a third block. It pays where two fill their rounds better.
    const int tiles = divide_up(call.outputs, tile_outputs);
    const int units = current.compute_units;
    if (pairs_share_a_scale && tiles > 2 * units &&
        20 * places(tiles, units, 2) < 19 * places(tiles, units, 3)) {
      return launch_shape<kernel<T, Rows, 2, true>>(call, current, stream);
    }
  }
  return pairs_share_a_scale ? launch_shape<kernel<T, Rows, 2>>(call, current, stream)
                             : launch_shape<kernel<T, Rows, 1>>(call, current, stream);
}

}  // namespace
}  // namespace tensor_core

float estimate_tensor_core(const gemv_problem& problem, const device& current) {
  using namespace tensor_core;
  if (!problem.is_aligned || problem.weights.outputs == 0 || !fits_indices(problem)) {
    return INFINITY;
  }
  // Fitted to the same layers as the Hopper kernel's plan.
  const int rows = tile_rows(problem, current);
  const auto tiles = divide_up<std::int64_t>(problem.weights.outputs, tile_outputs) *
                     divide_up<std::int64_t>(problem.x.rows, rows);
  const auto rounds = static_cast<float>(divide_up<std::int64_t>(tiles, current.compute_units));
  const float steps =
      static_cast<float>(problem.weights.inputs) / (block_chunks * weights_per_chunk);
  return 2.9F + steps * (rounds * (rows < max_tile_rows ? 0.78F : 1.25F) +
                         0.04F * static_cast<float>(rows));
}

status launch_tensor_core(dtype type, const gemv_problem& problem, const device& current,
                          stream_t stream, bool dependent_launch) {
  using namespace tensor_core;
  // The first architecture with clusters is also the first with dependent launch.
  const operands call = compact(problem, dependent_launch && current.max_cluster_blocks > 1);
  const int rows = tile_rows(problem, current);
  return type == dtype::fp16 ? launch_rows<fp16>(call, rows, current, stream)
                             : launch_rows<bf16>(call, rows, current, stream);
}

}  // namespace warp::detail
