// The kernel that is timed and counted: one primitive, each result feeding the next call.
#pragma once

#include <warp/block.h>
#include <warp/launch.h>

#include "cases.h"

#ifdef WARPSAFE_BACKEND_CUDA
#include "cub_library.h"
#elif defined(WARPSAFE_BACKEND_HIP)
#include "rocprim_library.h"
#else
#error "this benchmark compares GPU libraries; set WARPSAFE_ARCHITECTURES to a GPU's"
#endif

namespace bench {

struct ours {
  template <class Case, int Lanes>
  using storage = warp::block_storage<typename Case::type, block_size, Lanes>;

  template <class Case, int Lanes, class T>
  __device__ static T apply(warp::wave<Lanes> wave, T value, storage<Case, Lanes>& block) {
    constexpr int size = Case::size(Lanes);
    const typename Case::op op;
    if constexpr (Case::is == kind::reduce) {
      return wave.template reduce<size>(value, op);
    } else if constexpr (Case::is == kind::inclusive_scan) {
      return wave.template inclusive_scan<size>(value, op);
    } else if constexpr (Case::is == kind::exclusive_sum) {
      return wave.template exclusive_sum<size>(value);
    } else {
      return warp::block_reduce(wave, block, value, op);
    }
  }
};

/// The vendors leave a reduction in the first thread. `ToAll` hands it on, as warpsafe does.
template <bool ToAll>
struct vendor {
  template <class Case, int Lanes>
  struct storage {
    typename vendor_library<Case, Lanes>::block_storage library;
    typename Case::type result;
  };

  template <class Case, int Lanes, class T>
  __device__ static T apply(warp::wave<Lanes> /*wave*/, T value, storage<Case, Lanes>& block) {
    using library = vendor_library<Case, Lanes>;
    if constexpr (Case::is == kind::reduce) {
      return library::template reduce<ToAll>(value);
    } else if constexpr (Case::is == kind::inclusive_scan) {
      return library::inclusive_scan(value);
    } else if constexpr (Case::is == kind::exclusive_sum) {
      return library::exclusive_sum(value);
    } else {
      value = library::block_reduce(value, block.library);
      if (ToAll && threadIdx.x == 0) {
        block.result = value;
      }
      __syncthreads();  // Both libraries ask for it before their storage is used again.
      return ToAll ? block.result : value;
    }
  }
};

struct vendor_to_all : vendor<true> {};
struct vendor_to_first : vendor<false> {};

template <class Case, class Side>
struct chain {
  using T = typename Case::type;
  const T* inputs;
  T* outputs;
  int rounds;

  static constexpr int block_threads(int /*lanes*/) { return block_size; }

  template <int Lanes>
  struct shared {
    typename Side::template storage<Case, Lanes> storage;
  };

  template <int Lanes>
  __device__ void operator()(warp::wave<Lanes> wave, shared<Lanes>& block) const {
    const T input = inputs[threadIdx.x];
    T value = input;
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (int round = 0; round < rounds; ++round) {
      value = Side::template apply<Case>(wave, value, block.storage) + input;
    }
    outputs[blockIdx.x * block_size + threadIdx.x] = value;
  }
};

}  // namespace bench
