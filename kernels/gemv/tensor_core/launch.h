// Launches one plan.
#pragma once

#include "gemv/nvidia/operands.h"
#include "gemv/nvidia/with_shape.h"
#include "gemv/tensor_core/kernel.h"
#include "gemv/tensor_core/plan.h"

namespace warp::detail::tensor_core {

/// x has 16-bit elements.
constexpr int x_per_packet = sizeof(packet) / sizeof(std::uint16_t);

template <class T>
operands compact(const gemv_problem& problem, const plan& chosen, bool is_dependent) {
  const weights_4bit& weights = problem.weights;
  const shape& block = shapes[chosen.shape];
  auto call = common_operands<T, operands>(problem);
  call.packed = reinterpret_cast<const packet*>(weights.packed.data);
  call.x = static_cast<const packet*>(problem.x.data);
  call.chunks = static_cast<int>(weights.inputs / weights_per_chunk);
  call.slices = divide_up(call.chunks, block.slice_chunks());
  call.block_bands = divide_up(call.outputs, block.band_outputs()) / chosen.blocks;
  call.longer_blocks = divide_up(call.outputs, block.band_outputs()) % chosen.blocks;
  call.x_stride = static_cast<unsigned>(problem.x.stride / x_per_packet);
  call.chunk_to_block_shift = __builtin_ctz(weights.blocksize / weights_per_chunk);
  call.is_dependent = is_dependent;
  return call;
}

template <class T>
status launch_plan(const gemv_problem& problem, const plan& chosen, stream_t stream,
                   bool is_dependent) {
  const operands call = compact<T>(problem, chosen, is_dependent);
  const work grid = blocks(chosen.blocks, divide_up(call.rows, shapes[chosen.shape].rows));
  const launch_options options{chosen.shared_bytes, 1, is_dependent};
  return with_shape<shape_count>(chosen.shape, [&](auto index) {
    constexpr int shape = decltype(index)::value;
    return pairs_share_a_scale(problem.weights.inputs, problem.weights.blocksize)
               ? launch(body<T, tile<shape, 2>>{call}, grid, stream, options)
               : launch(body<T, tile<shape, 1>>{call}, grid, stream, options);
  });
}

}  // namespace warp::detail::tensor_core
