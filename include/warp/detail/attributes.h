#pragma once

#include <warp/detail/pass.h>

#if defined(__CUDACC__) || defined(__HIP__)
#define WARPSAFE_DETAIL_HOST_DEVICE __attribute__((host)) __attribute__((device))
#define WARPSAFE_DETAIL_DEVICE __attribute__((device))
#define WARPSAFE_DETAIL_UNROLL _Pragma("unroll")
#define WARPSAFE_DETAIL_UNROLL_BY(count) _Pragma(WARPSAFE_DETAIL_QUOTE(unroll count))
#else
#define WARPSAFE_DETAIL_HOST_DEVICE
#define WARPSAFE_DETAIL_DEVICE
#define WARPSAFE_DETAIL_UNROLL
#define WARPSAFE_DETAIL_UNROLL_BY(count)
#endif

namespace warp::detail {

template <class To, class From>
WARPSAFE_DETAIL_HOST_DEVICE inline To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

template <class Integer>
WARPSAFE_DETAIL_HOST_DEVICE constexpr Integer divide_up(Integer count, Integer divisor) {
  return count / divisor + (count % divisor != 0 ? 1 : 0);
}

template <int Count>
constexpr bool is_power_of_two = Count > 0 && (Count & (Count - 1)) == 0;

}  // namespace warp::detail
