#pragma once

#include <rocprim/block/block_reduce.hpp>
#include <rocprim/warp/warp_reduce.hpp>
#include <rocprim/warp/warp_scan.hpp>

#include <type_traits>

#include "cases.h"

namespace bench {

constexpr const char* vendor_name = "rocPRIM";

/// rocPRIM, given its own operators.
template <class Case, int Lanes>
struct vendor_library {
  static constexpr int size = Case::size(Lanes);
  using T = typename Case::type;
  using op = std::conditional_t<std::is_same_v<typename Case::op, warp::plus>, rocprim::plus<T>,
                                std::conditional_t<std::is_same_v<typename Case::op, warp::maximum>,
                                                   rocprim::maximum<T>, typename Case::op>>;
  using block_storage = typename rocprim::block_reduce<T, block_size>::storage_type;

  template <bool ToAll>
  __device__ static T reduce(T value) {
    typename rocprim::warp_reduce<T, size, ToAll>::storage_type unused;
    rocprim::warp_reduce<T, size, ToAll>().reduce(value, value, unused, op{});
    return value;
  }

  __device__ static T inclusive_scan(T value) {
    typename rocprim::warp_scan<T, size>::storage_type unused;
    rocprim::warp_scan<T, size>().inclusive_scan(value, value, unused, op{});
    return value;
  }

  __device__ static T exclusive_sum(T value) {
    typename rocprim::warp_scan<T, size>::storage_type unused;
    rocprim::warp_scan<T, size>().exclusive_scan(value, value, T{}, unused, op{});
    return value;
  }

  __device__ static T block_reduce(T value, block_storage& storage) {
    rocprim::block_reduce<T, block_size>().reduce(value, value, storage, op{});
    return value;
  }
};

}  // namespace bench
