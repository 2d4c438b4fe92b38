// Launches one plan.
#pragma once

#include <numeric>

#include "gemv/operands.h"
#include "gemv/tensor_core/kernel.h"
#include "gemv/tensor_core/plan.h"
#include "gemv/with_shape.h"

namespace warp::detail::tensor_core {

inline workload workload_of(const gemv_problem& problem, bool is_dependent) {
  const weights_4bit& weights = problem.weights;
  // Rows start at every multiple of this within a chunk.
  const auto spacing = static_cast<int>(std::gcd(weights.inputs, weights_per_chunk));
  const int phases = weights_per_chunk / spacing;
  return {problem.x.rows,
          divide_up<std::int64_t>(weights.outputs, phases),
          divide_up<std::int64_t>(weights_per_chunk - spacing + weights.inputs, weights_per_chunk),
          is_dependent,
          problem.is_aligned && pairs_share_a_scale(weights.inputs, weights.blocksize),
          static_cast<int>(std::min<std::int64_t>(phases, weights.outputs)),
          problem.x_is_in_packets};
}

template <class T>
operands compact(const gemv_problem& problem, const workload& counts, const plan& chosen) {
  const weights_4bit& weights = problem.weights;
  const shape& block = shapes[chosen.shape];
  const int bands = divide_up(static_cast<int>(counts.outputs), block.band_outputs());
  const auto bytes = divide_up<std::int64_t>(weights.outputs * weights.inputs, 2);
  auto call = common_operands<T, operands>(problem);
  call.packed = reinterpret_cast<const packet*>(weights.packed.data);
  call.x = static_cast<const std::uint16_t*>(problem.x.data);
  call.chunks = static_cast<int>(counts.chunks);
  call.slices = divide_up(call.chunks, block.slice_chunks());
  call.block_bands = bands / chosen.blocks;
  call.longer_blocks = bands % chosen.blocks;
  call.x_stride = static_cast<unsigned>(problem.x.stride);
  call.chunk_to_block_shift = __builtin_ctz(weights.blocksize / weights_per_chunk);
  call.is_dependent = counts.is_dependent;
  call.phase_shift = __builtin_ctz(weights_per_chunk / std::gcd(weights.inputs, weights_per_chunk));
  call.x_is_in_packets = counts.x_is_in_packets;
  call.inputs = static_cast<int>(weights.inputs);
  call.whole_chunks = static_cast<unsigned>(bytes / sizeof(packet));
  call.last_bytes = static_cast<unsigned>(bytes % sizeof(packet));
  return call;
}

template <class T>
status launch_plan(const gemv_problem& problem, const plan& chosen, stream_t stream,
                   bool is_dependent) {
  const workload counts = workload_of(problem, is_dependent);
  const operands call = compact<T>(problem, counts, chosen);
  const work grid =
      blocks(chosen.blocks, divide_up(call.rows, shapes[chosen.shape].rows), counts.phases);
  const launch_options options{chosen.shared_bytes, 1, is_dependent};
  return with_shape<shape_count>(chosen.shape, [&](auto index) {
    constexpr int shape = decltype(index)::value;
    return counts.pairs_share_a_scale
               ? launch(body<T, tile<shape, 2>>{call}, grid, stream, options)
               : launch(body<T, tile<shape, 1>>{call}, grid, stream, options);
  });
}

}  // namespace warp::detail::tensor_core
