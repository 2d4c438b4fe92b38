#pragma once

#include <warp/detail/attributes.h>

namespace warp::detail {

template <class Word>
WARPSAFE_DETAIL_HOST_DEVICE int count_bits(Word bits) {
#ifdef __CUDA_ARCH__
  return sizeof bits == sizeof(unsigned) ? __popc(bits) : __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

/// -1 if no bit is set.
template <class Word>
WARPSAFE_DETAIL_HOST_DEVICE int lowest_bit(Word bits) {
#ifdef __CUDA_ARCH__
  return (sizeof bits == sizeof(unsigned) ? __ffs(bits) : __ffsll(bits)) - 1;
#else
  return bits == 0 ? -1 : __builtin_ctzll(bits);
#endif
}

/// -1 if no bit is set.
template <class Word>
WARPSAFE_DETAIL_HOST_DEVICE int highest_bit(Word bits) {
#ifdef __CUDA_ARCH__
  return sizeof bits == sizeof(unsigned) ? 31 - __clz(bits) : 63 - __clzll(bits);
#else
  return bits == 0 ? -1 : 63 - __builtin_clzll(bits);
#endif
}

}  // namespace warp::detail
