// Two ways to find a chunk among the `Outputs` rows of weights that a block of threads takes.
#pragma once

#include <cstddef>
#include <cstdint>

#include "gemv/chunks.h"

namespace warp::detail {

/// Works out each chunk's flat index afresh, so it holds no registers.
template <class Chunk, int Outputs>
class flat_source {
 public:
  __device__ explicit flat_source(const gemv_problem& problem) : problem_(problem) {}

  /// The chunk at `input` in the block's row `output`, which has `inputs` in all.
  __device__ void load(Chunk& chunk, std::int64_t output, int input, int inputs) const {
    const std::int64_t row =
        clamped(std::int64_t{blockIdx.x} * Outputs + output, problem_.weights.outputs);
    chunk.load(problem_, row * inputs + input, inputs - input);
  }

 private:
  const gemv_problem& problem_;
};

/// For aligned chunks. Its pointers move up to the block's rows once, which leaves each lane only
/// 32-bit arithmetic. They cost AMD scalar registers, but NVIDIA a dozen of each lane's.
template <class Chunk, int Outputs>
class offset_source {
  static_assert(Outputs * (max_inputs / Chunk::size) * sizeof(float) <= 1ULL << 32,
                "the offset of a scale must fit in 32 bits");

 public:
  __device__ explicit offset_source(const gemv_problem& problem)
      : is_nested_(problem.weights.absmax_offset != nullptr),
        block_shift_(problem.block_shift - size_shift),
        absmax_shift_(block_shift_ + (is_nested_ ? nested_shift : 0)),
        row_chunks_(static_cast<std::uint32_t>(problem.weights.inputs) / Chunk::size) {
    const weights_4bit& weights = problem.weights;
    const std::uint64_t first_output = std::uint64_t{blockIdx.x} * Outputs;
    const std::uint64_t last_output = weights.outputs - 1;
    last_output_ = blockIdx.x == last_output / Outputs ? last_output % Outputs : Outputs - 1;

    const std::uint64_t first_chunk = first_output * row_chunks_;
    const std::uint64_t first_absmax = first_chunk >> absmax_shift_;
    const std::uint64_t origin = first_absmax << absmax_shift_;
    lead_ = static_cast<std::uint32_t>(first_chunk - origin);
    packets_ = reinterpret_cast<const packet*>(weights.packed.data) + origin * Chunk::packets;
    absmax_ = reinterpret_cast<const char*>(weights.absmax.data + first_absmax);
    entries_ = weights.absmax_8bit.data + (is_nested_ ? first_absmax << nested_shift : 0);
  }

  __device__ void load(Chunk& chunk, std::uint32_t output, std::uint32_t input,
                       int /*inputs*/) const {
    const std::uint32_t row = output < last_output_ ? output : last_output_;
    const std::uint32_t index = lead_ + row * row_chunks_ + input / Chunk::size;
    chunk.load_bytes(packets_ + std::size_t{index} * Chunk::packets);
    if (is_nested_) {
      chunk.pending_.entry = entries_[index >> block_shift_];
    }
    const std::uint32_t offset = (index >> absmax_shift_) * std::uint32_t{sizeof(float)};
    chunk.pending_.absmax = *reinterpret_cast<const float*>(absmax_ + offset);
  }

 private:
  static constexpr int size_shift = __builtin_ctz(Chunk::size);
  static constexpr int nested_shift = __builtin_ctz(weights_4bit::blocks_per_nested_scale);

  bool is_nested_;
  int block_shift_;   ///< From a chunk's index to its block's.
  int absmax_shift_;  ///< From a chunk's index to its place in absmax.
  std::uint32_t row_chunks_;
  std::uint32_t last_output_;
  std::uint32_t lead_;  ///< The chunks between the pointers and the first row.
  const packet* packets_;
  const char* absmax_;
  const std::uint8_t* entries_;
};

}  // namespace warp::detail
