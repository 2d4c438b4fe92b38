#pragma once

#include <warp/detail/attributes.h>
#include <warp/detail/intrinsics.h>
#include <warp/lane_mask.h>

#include <cstdint>
#include <type_traits>

namespace warp {
namespace detail {
struct wave_maker;
}

/// The calling thread's wave. Only warp::launch makes one, so `Lanes` is the hardware's width.
/// Every lane of the wave must reach a vote, shuffle or sum together, and each gets the result.
template <int Lanes>
class wave {
 public:
  static constexpr int lanes = Lanes;

  [[nodiscard]] __device__ int lane() const { return static_cast<int>(threadIdx.x % Lanes); }

  [[nodiscard]] __device__ int index_in_block() const {
    return static_cast<int>(threadIdx.x / Lanes);
  }

  /// Counts along the grid's x dimension.
  [[nodiscard]] __device__ std::int64_t index_in_grid() const {
    return std::int64_t{blockIdx.x} * (blockDim.x / Lanes) + index_in_block();
  }

  [[nodiscard]] __device__ lane_mask<Lanes> ballot(bool predicate) const {
    using mask = lane_mask<Lanes>;
    return mask(static_cast<typename mask::word>(detail::ballot(predicate)));
  }

  [[nodiscard]] __device__ bool any(bool predicate) const { return !ballot(predicate).empty(); }
  [[nodiscard]] __device__ bool all(bool predicate) const { return ballot(!predicate).empty(); }

  /// The value that lane `source`, in [0, Lanes), passed.
  template <class T>
  [[nodiscard]] __device__ T shuffle(T value, int source) const {
    words<T> parts(value);
    for (std::uint32_t& part : parts.word) {
      part = detail::shuffle(part, source, Lanes);
    }
    return parts.store(value);
  }

  /// The value that lane `lane() ^ lane_bits` passed, for `lane_bits` in [0, Lanes).
  template <class T>
  [[nodiscard]] __device__ T shuffle_xor(T value, int lane_bits) const {
    words<T> parts(value);
    for (std::uint32_t& part : parts.word) {
      part = detail::shuffle_xor(part, lane_bits, Lanes);
    }
    return parts.store(value);
  }

  /// The sum over each group of `Group` neighbouring lanes, added in a fixed order:
  /// ((0 + 1) + (2 + 3)) + ...
  template <int Group = Lanes, class T>
  [[nodiscard]] __device__ T sum(T value) const {
    static_assert(Group >= 1 && Group <= Lanes && (Group & (Group - 1)) == 0,
                  "warpsafe: a group is a power of two from 1 to the wave's width");
    WARPSAFE_DETAIL_UNROLL
    for (int distance = 1; distance < Group; distance *= 2) {
      value = value + shuffle_xor(value, distance);
    }
    return value;
  }

 private:
  friend struct detail::wave_maker;

  /// Hardware shuffles move 32 bits at a time.
  template <class T>
  struct words {
    static_assert(std::is_trivially_copyable_v<T>, "warpsafe: a shuffle copies a value as bytes");
    std::uint32_t word[detail::divide_up(sizeof(T), sizeof(std::uint32_t))] = {};

    __device__ explicit words(const T& value) { __builtin_memcpy(word, &value, sizeof(T)); }

    __device__ T& store(T& value) const {
      __builtin_memcpy(static_cast<void*>(&value), word, sizeof(T));
      return value;
    }
  };

  // NOLINTNEXTLINE(modernize-use-equals-default): in C++17 that would let `wave<32>{}` compile.
  __device__ wave() {}
};

namespace detail {

struct wave_maker {
  template <int Lanes>
  __device__ static wave<Lanes> make() {
    return {};
  }
};

}  // namespace detail
}  // namespace warp
