// Weights that are whole packets in memory, and lie in one block.
#pragma once

#include <cstdint>

#include "gemv/chunks.h"

namespace warp::detail {

template <int Packets>
class aligned_chunk {
 public:
  static constexpr bool is_aligned = true;
  static constexpr int packets = Packets;
  static constexpr int size = Packets * weights_per_chunk;

  __device__ void load(const gemv_problem& problem, std::uint64_t flat_index, int /*remaining*/) {
    load_bytes(reinterpret_cast<const packet*>(problem.weights.packed.data) +
               flat_index / weights_per_chunk);
    pending_.load(problem.weights, flat_index >> problem.block_shift);
  }

  __device__ void resolve(const gemv_problem& problem, const gemv_tables& tables) {
    scale_ = pending_.value(problem.weights, tables);
  }

  __device__ void next(const gemv_tables& tables, float (&values)[weights_per_word]) {
    next_unscaled(tables, values);
    WARPSAFE_DETAIL_UNROLL
    for (float& value : values) {
      value *= scale_;
    }
  }

  __device__ void next_unscaled(const gemv_tables& tables, float (&values)[weights_per_word]) {
    static_assert(Packets == 1);
    look_up(take_word(bytes_[0]), tables, values);
  }

  [[nodiscard]] __device__ const packet& bytes(int index) const { return bytes_[index]; }
  [[nodiscard]] __device__ float scale(int /*side*/) const { return scale_; }

 private:
  template <class, int>
  friend class offset_source;

  __device__ void load_bytes(const packet* address) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Packets; ++i) {
      bytes_[i] = load_once(address + i);
    }
  }

  packet bytes_[Packets];
  pending_scale pending_;
  float scale_;
};

}  // namespace warp::detail
