// Hardware moves 32 bits at a time between lanes.
#pragma once

#include <warp/detail/attributes.h>
#include <warp/detail/intrinsics.h>

#include <cstdint>
#include <type_traits>

namespace warp::detail {

template <class T>
struct words {
  static_assert(std::is_trivially_copyable_v<T>,
                "warpsafe: a value goes from lane to lane as bytes; use a trivially copyable type");
  static constexpr int count = divide_up(sizeof(T), sizeof(std::uint32_t));

  __device__ explicit words(const T& value) { __builtin_memcpy(word, &value, sizeof(T)); }

  __device__ void store(T& value) const {
    __builtin_memcpy(static_cast<void*>(&value), word, sizeof(T));
  }

  std::uint32_t word[count] = {};
};

/// Replaces each word of `value` by move(that word, the same word of `other`).
template <class T, class Move>
__device__ T move_words(T value, const T& other, Move move) {
  words<T> parts(value);
  const words<T> other_parts(other);
  WARPSAFE_DETAIL_UNROLL
  for (int i = 0; i < words<T>::count; ++i) {
    parts.word[i] = move(parts.word[i], other_parts.word[i]);
  }
  parts.store(value);
  return value;
}

/// Replaces each word of `value` by move(that word).
template <class T, class Move>
__device__ T move_words(T value, Move move) {
  words<T> parts(value);
  WARPSAFE_DETAIL_UNROLL
  for (std::uint32_t& part : parts.word) {
    part = move(part);
  }
  parts.store(value);
  return value;
}

}  // namespace warp::detail
