// Blocks and their fixed tiles, from the same barriers and shuffles as in HIP.
#pragma once

#include <hip/hip_runtime.h>

// NOLINTBEGIN(readability-convert-member-functions-to-static): callers hold a group.
namespace cooperative_groups {

class thread_block {
 public:
  using site = warpsafe_sim::call_site;

  __device__ void sync(site caller = site::here()) const { __syncthreads(caller); }
  [[nodiscard]] __device__ dim3 group_index() const { return blockIdx; }
  [[nodiscard]] __device__ dim3 thread_index() const { return threadIdx; }
  [[nodiscard]] __device__ dim3 group_dim() const { return blockDim; }
  [[nodiscard]] __device__ unsigned size() const { return blockDim.x * blockDim.y * blockDim.z; }
  [[nodiscard]] __device__ unsigned num_threads() const { return size(); }
  [[nodiscard]] __device__ unsigned thread_rank() const {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
};

__device__ inline thread_block this_thread_block() { return {}; }

template <unsigned Size, class Parent = void>
class thread_block_tile {
  static_assert(Size > 0 && Size <= warpsafe_sim::max_lanes && (Size & (Size - 1)) == 0,
                "warpsafe: a tile's size is a power of two, up to the wave's");

 public:
  __device__ thread_block_tile(unsigned rank_in_parent, unsigned parent_size,
                               thread_block::site caller)
      : index_(rank_in_parent / Size), count_((parent_size + Size - 1) / Size) {
    if (Size > static_cast<unsigned>(warpSize)) {
      warpsafe_sim::refuse_tile(Size, caller);
    }
  }

  template <class Other>
  __device__ thread_block_tile(const thread_block_tile<Size, Other>& other)
      : index_(other.meta_group_rank()), count_(other.meta_group_size()) {}

  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  [[nodiscard]] __device__ unsigned thread_rank() const { return __lane_id() % Size; }
  [[nodiscard]] __device__ unsigned meta_group_rank() const { return index_; }
  [[nodiscard]] __device__ unsigned meta_group_size() const { return count_; }

  __device__ void sync() const { __syncwarp(); }

  [[nodiscard]] __device__ unsigned long long ballot(int predicate) const {
    return warpsafe_sim::ballot_in_tile(Size, predicate) >> (__lane_id() - thread_rank());
  }

  [[nodiscard]] __device__ int any(int predicate) const { return ballot(predicate) != 0; }
  [[nodiscard]] __device__ int all(int predicate) const { return ballot(predicate == 0) == 0; }

  template <class T>
  [[nodiscard]] __device__ T shfl(T value, int source) const {
    return __shfl(value, source, Size);
  }

  template <class T>
  [[nodiscard]] __device__ T shfl_up(T value, unsigned distance) const {
    return __shfl_up(value, distance, Size);
  }

  template <class T>
  [[nodiscard]] __device__ T shfl_down(T value, unsigned distance) const {
    return __shfl_down(value, distance, Size);
  }

  template <class T>
  [[nodiscard]] __device__ T shfl_xor(T value, unsigned lane_bits) const {
    return __shfl_xor(value, lane_bits, Size);
  }

 private:
  unsigned index_;
  unsigned count_;
};

template <unsigned Size, class Parent>
__device__ thread_block_tile<Size, Parent> tiled_partition(
    const Parent& parent, thread_block::site caller = thread_block::site::here()) {
  return {parent.thread_rank(), parent.size(), caller};
}

__device__ inline void sync(const thread_block& block,
                            thread_block::site caller = thread_block::site::here()) {
  block.sync(caller);
}

template <unsigned Size, class Parent>
__device__ void sync(const thread_block_tile<Size, Parent>& tile) {
  tile.sync();
}

}  // namespace cooperative_groups
// NOLINTEND(readability-convert-member-functions-to-static)
