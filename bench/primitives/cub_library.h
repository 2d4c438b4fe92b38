#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <type_traits>

#include "cases.h"

namespace bench {

constexpr const char* vendor_name = "CUB";

/// CUB, given its own operators so that it takes its fast paths.
template <class Case, int Lanes>
struct vendor_library {
  static constexpr int size = Case::size(Lanes);
  using T = typename Case::type;
  using op = std::conditional_t<std::is_same_v<typename Case::op, warp::plus>, cuda::std::plus<>,
                                std::conditional_t<std::is_same_v<typename Case::op, warp::maximum>,
                                                   cuda::maximum<>, typename Case::op>>;
  using block_storage = typename cub::BlockReduce<T, block_size>::TempStorage;

  template <bool ToAll>
  __device__ static T reduce(T value) {
    typename cub::WarpReduce<T, size>::TempStorage unused;
    value = cub::WarpReduce<T, size>(unused).Reduce(value, op{});
    if constexpr (ToAll) {
      value = cub::ShuffleIndex<size>(value, 0, ~0U);
    }
    return value;
  }

  __device__ static T inclusive_scan(T value) {
    typename cub::WarpScan<T, size>::TempStorage unused;
    cub::WarpScan<T, size>(unused).InclusiveScan(value, value, op{});
    return value;
  }

  __device__ static T exclusive_sum(T value) {
    typename cub::WarpScan<T, size>::TempStorage unused;
    T result;
    cub::WarpScan<T, size>(unused).ExclusiveSum(value, result);
    return result;
  }

  __device__ static T block_reduce(T value, block_storage& storage) {
    return cub::BlockReduce<T, block_size>(storage).Reduce(value, op{});
  }
};

}  // namespace bench
