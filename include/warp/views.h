// Non-owning arguments of the kernels. They carry their sizes so that a call can check them.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace warp {

/// `size` consecutive elements. With T void, the call's dtype says what an element is.
template <class T>
struct span {
  T* data = nullptr;
  std::int64_t size = 0;

  constexpr span() = default;
  constexpr span(T* first, std::int64_t count) : data(first), size(count) {}

  /// From a std::vector, std::array or warp::buffer that outlives the span.
  template <class Container, class = std::enable_if_t<std::is_convertible_v<
                                 decltype(std::declval<Container&>().data()), T*>>>
  constexpr span(Container& container)
      : data(container.data()), size(static_cast<std::int64_t>(container.size())) {}
};

/// A row-major matrix whose rows start `stride` elements apart.
template <class T>
struct matrix {
  T* data = nullptr;
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  std::int64_t stride = 0;

  constexpr matrix() = default;
  constexpr matrix(T* first, std::int64_t row_count, std::int64_t column_count)
      : matrix(first, row_count, column_count, column_count) {}
  constexpr matrix(T* first, std::int64_t row_count, std::int64_t column_count,
                   std::int64_t row_stride)
      : data(first), rows(row_count), columns(column_count), stride(row_stride) {}
};

}  // namespace warp
