#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <type_traits>

#include "gemv/problem.h"

namespace warp::detail {

/// Those of the value once it is rounded to T.
template <class T>
WARPSAFE_DETAIL_HOST_DEVICE auto bits_of(float value) {
  if constexpr (std::is_same_v<T, float>) {
    return bit_cast<std::uint32_t>(value);
  } else {
    return T(value).bits;
  }
}

/// Fills what the kernels' compact operands have in common. Each orders its own, by need.
template <class T, class Operands>
Operands common_operands(const gemv_problem& problem) {
  const weights_4bit& weights = problem.weights;
  Operands call{};
  call.absmax = weights.absmax.data;
  call.absmax_8bit = weights.absmax_offset != nullptr ? weights.absmax_8bit.data : nullptr;
  call.absmax_code = weights.absmax_code.data;
  call.absmax_offset = weights.absmax_offset;
  call.custom_code = weights.code.data;
  call.outputs = static_cast<int>(weights.outputs);
  call.rows = static_cast<int>(problem.x.rows);
  call.bias = problem.bias;
  call.y = problem.y.data;
  call.y_stride = problem.y.stride;
  std::transform(std::begin(problem.code), std::end(problem.code), call.code,
                 [](float value) { return bits_of<T>(value); });
  return call;
}

}  // namespace warp::detail
