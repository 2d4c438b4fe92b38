#pragma once

#include <warp/runtime.h>

#include <type_traits>

namespace warp::detail {

/// Calls `action(index)` with the index of one of `Count` shapes as a constant.
template <int Count, int Index = 0, class Action>
status with_shape(int index, Action action) {
  if constexpr (Index + 1 < Count) {
    if (index != Index) {
      return with_shape<Count, Index + 1>(index, action);
    }
  }
  return action(std::integral_constant<int, Index>{});
}

}  // namespace warp::detail
