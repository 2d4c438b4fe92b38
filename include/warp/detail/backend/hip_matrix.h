#pragma once

#include <warp/dtype.h>

#include <type_traits>

#ifdef __HIP_DEVICE_COMPILE__

namespace warp::detail {

template <class Element, class Fragment>
__device__ auto as_vector(const Fragment& fragment) {
  using vector = Element __attribute__((ext_vector_type(sizeof(Fragment) / sizeof(Element))));
  return bit_cast<vector>(fragment);
}

}  // namespace warp::detail

// A lane's sums lie in its own line of the instruction's second operand, so `a` goes there. MFMA
// has three more arguments, for broadcasts between lanes.
#define WARPSAFE_DETAIL_CALL(instruction, element)                                      \
  const auto first = as_vector<element>(b);                                             \
  const auto second = as_vector<element>(a);                                            \
  if constexpr (starts_with(#instruction, "__builtin_amdgcn_mfma") && sizeof(T) != 0) { \
    sums = bit_cast<Sums>(instruction(first, second, as_vector<float>(sums), 0, 0, 0)); \
  } else {                                                                              \
    sums = bit_cast<Sums>(instruction(first, second, as_vector<float>(sums)));          \
  }

/// The body of a row's `issue<T>(a, b, sums)`.
#define WARPSAFE_DETAIL_ISSUE(fp16_instruction, bf16_instruction, bf16_element) \
  if constexpr (std::is_same_v<T, fp16>) {                                      \
    WARPSAFE_DETAIL_CALL(fp16_instruction, _Float16)                            \
  } else {                                                                      \
    WARPSAFE_DETAIL_CALL(bf16_instruction, bf16_element)                        \
  }

#else

#define WARPSAFE_DETAIL_ISSUE(...) static_assert(sizeof(T) == 0, "only a device pass has these")

#endif
