#pragma once

#include <warp/detail/collectives.h>
#include <warp/lane_mask.h>
#include <warp/operators.h>

#include <cstdint>
#include <type_traits>

namespace warp {
namespace detail {

// warp::launch tells the compiler the block's shape, so unused dimensions cost nothing.
__device__ inline unsigned thread_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ inline unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

}  // namespace detail

/// Where a kept item goes, when the kept items are packed in order.
struct compaction {
  int index;  ///< How many earlier threads keep theirs.
  int count;  ///< How many keep theirs in all.
};

template <int Size, int Lanes>
class group;

/// The `Size` neighbouring lanes of `whole` that include the caller. `Size` is a power of two, and
/// up to 32 it fits every target.
template <int Size, int WholeSize, int Lanes>
[[nodiscard]] __device__ group<Size, Lanes> split(group<WholeSize, Lanes> /*whole*/) {
  static_assert(detail::is_power_of_two<Size> && Size <= WholeSize,
                "warpsafe: a group is a power of two from 1 to the width of what it divides");
  return {};
}

/// `Size` neighbouring lanes of a wave, numbered from 0. All of them must reach a vote, shuffle,
/// reduction or scan together, and each gets a result; the wave's other groups may be elsewhere.
/// Values are of any trivially copyable type. See docs/writing-kernels.md.
template <int Size, int Lanes>
class group {
  template <int Part>
  using parts = detail::collectives<Part, Size, Lanes>;
  using whole = parts<Size>;

 public:
  static constexpr int lanes = Size;

  [[nodiscard]] __device__ int lane() const { return whole::lane(); }

  [[nodiscard]] __device__ int index_in_wave() const { return index_in_block() % (Lanes / Size); }
  [[nodiscard]] __device__ int index_in_block() const {
    return static_cast<int>(detail::thread_in_block() / Size);
  }
  [[nodiscard]] __device__ int count_in_block() const {
    return static_cast<int>(detail::threads_in_block() / Size);
  }

  /// These two count along the grid's x dimension.
  [[nodiscard]] __device__ std::int64_t index_in_grid() const {
    return std::int64_t{blockIdx.x} * (detail::threads_in_block() / Size) + index_in_block();
  }
  [[nodiscard]] __device__ std::int64_t count_in_grid() const {
    return std::int64_t{gridDim.x} * (detail::threads_in_block() / Size);
  }

  [[nodiscard]] __device__ lane_mask<Size> ballot(bool predicate) const {
    return whole::ballot(predicate);
  }

  [[nodiscard]] __device__ bool any(bool predicate) const { return !ballot(predicate).empty(); }
  [[nodiscard]] __device__ bool all(bool predicate) const { return ballot(!predicate).empty(); }

  /// The lanes that passed the same bits as this one.
  template <class T>
  [[nodiscard]] __device__ lane_mask<Size> match(T value) const {
    static_assert(
        std::has_unique_object_representations_v<T> || detail::is_one_of<T, float, double>,
        "warpsafe: match compares bytes, and this type may have padding; pass a number, "
        "or a struct of integers without gaps");
    return whole::match(value);
  }

  [[nodiscard]] __device__ compaction compact(bool keep) const {
    const lane_mask<Size> kept = ballot(keep);
    return {whole::count_lower_lanes(kept), kept.count()};
  }

  /// The value that lane `source`, in [0, lanes), passed.
  template <class T>
  [[nodiscard]] __device__ T shuffle(T value, int source) const {
    return whole::shuffle(value, source);
  }

  /// As shuffle, where every lane names the same `source`. On AMD a wave's result is a scalar.
  template <class T>
  [[nodiscard]] __device__ T broadcast(T value, int source) const {
    return whole::broadcast(value, source);
  }

  /// The value that lane `lane() ^ lane_bits` passed, for `lane_bits` in [0, lanes).
  template <class T>
  [[nodiscard]] __device__ T shuffle_xor(T value, int lane_bits) const {
    return whole::shuffle_xor(value, lane_bits);
  }

  /// The value of the lane `distance` below, or the caller's own if there is none. `distance` is in
  /// [0, lanes).
  template <class T>
  [[nodiscard]] __device__ T shuffle_up(T value, int distance) const {
    return whole::shuffle_up(value, distance);
  }

  /// The value of the lane `distance` above, or the caller's own if there is none. `distance` is in
  /// [0, lanes).
  template <class T>
  [[nodiscard]] __device__ T shuffle_down(T value, int distance) const {
    return whole::shuffle_down(value, distance);
  }

  /// Combines each `Part` neighbouring lanes in a fixed order: ((0 op 1) op (2 op 3)) op ...
  /// `op` is associative and free of side effects; it need not commute.
  template <int Part = Size, class T, class Op>
  [[nodiscard]] __device__ T reduce(T value, Op op) const {
    return parts<Part>::reduce(value, op);
  }

  template <int Part = Size, class T>
  [[nodiscard]] __device__ T sum(T value) const {
    return reduce<Part>(value, plus{});
  }

  template <int Part = Size, class T>
  [[nodiscard]] __device__ T min(T value) const {
    return reduce<Part>(value, minimum{});
  }

  template <int Part = Size, class T>
  [[nodiscard]] __device__ T max(T value) const {
    return reduce<Part>(value, maximum{});
  }

  /// Combines the values from the first lane of each `Part` up to the caller's own.
  template <int Part = Size, class T, class Op>
  [[nodiscard]] __device__ T inclusive_scan(T value, Op op) const {
    return parts<Part>::inclusive_scan(value, op);
  }

  /// Combines `initial` and the values of the lower lanes of each `Part`.
  template <int Part = Size, class T, class Op>
  [[nodiscard]] __device__ T exclusive_scan(T value, std::common_type_t<T> initial, Op op) const {
    const T lower = parts<Part>::previous(inclusive_scan<Part>(value, op));
    return parts<Part>::lane() == 0 ? initial : static_cast<T>(op(initial, lower));
  }

  template <int Part = Size, class T>
  [[nodiscard]] __device__ T inclusive_sum(T value) const {
    return inclusive_scan<Part>(value, plus{});
  }

  template <int Part = Size, class T>
  [[nodiscard]] __device__ T exclusive_sum(T value) const {
    const T inclusive = inclusive_sum<Part>(value);
    if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
      return static_cast<T>(inclusive - value);
    } else {
      const T lower = parts<Part>::previous(inclusive);
      return parts<Part>::lane() == 0 ? T{} : lower;
    }
  }

 private:
  template <int>
  friend class wave;
  template <int NewSize, int WholeSize, int WaveLanes>
  friend __device__ group<NewSize, WaveLanes> split(group<WholeSize, WaveLanes>);

  // NOLINTNEXTLINE(modernize-use-equals-default): in C++17 that would let `group<8, 32>{}` compile.
  __device__ group() {}
};

}  // namespace warp
