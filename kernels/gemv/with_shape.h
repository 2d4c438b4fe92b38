#pragma once

#include <warp/runtime.h>

#include <type_traits>

namespace warp::detail {

/// Calls `action(index)` with the index of one of `Count` shapes as a constant.
template <int Count, int Index = 0, class Action>
status with_shape(int index, [[maybe_unused]] Action action) {
  if constexpr (Index < Count) {
    return index == Index ? action(std::integral_constant<int, Index>{})
                          : with_shape<Count, Index + 1>(index, action);
  } else {
    return status::failure(status_code::runtime_error,
                           "gemv_4bit: planned shape %d; expected one under %d. This is a fault of "
                           "warpsafe; please report it",
                           index, Count);
  }
}

}  // namespace warp::detail
