#pragma once

#include <warp/detail/attributes.h>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace warp {

/// A set of a wave's lanes. It converts to no integer that is too narrow to hold every lane.
template <int Lanes>
class lane_mask {
  static_assert(Lanes == 32 || Lanes == 64, "warpsafe: a wave has 32 or 64 lanes");

 public:
  /// No lane.
  constexpr lane_mask() = default;

  WARPSAFE_DETAIL_HOST_DEVICE static constexpr lane_mask all() { return ~lane_mask(); }

  /// `lane` is in [0, Lanes).
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr lane_mask only(int lane) {
    return lane_mask(word{1} << lane);
  }

  /// Lanes [0, lane), for `lane` in [0, Lanes].
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr lane_mask below(int lane) {
    return lane == Lanes ? all() : lane_mask((word{1} << lane) - 1);
  }

  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE constexpr bool contains(int lane) const {
    return (bits_ >> lane & 1U) != 0;
  }

  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE constexpr bool empty() const { return bits_ == 0; }

  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE int count() const {
#ifdef __CUDA_ARCH__
    return __popcll(bits_);
#else
    return __builtin_popcountll(bits_);
#endif
  }

  /// Bit i is lane i.
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  WARPSAFE_DETAIL_HOST_DEVICE constexpr explicit operator Integer() const {
    static_assert(std::numeric_limits<Integer>::digits >= Lanes,
                  "warpsafe: this integer is narrower than the wave and would lose lanes; convert "
                  "to std::uint64_t, or use empty(), count() or contains()");
    return bits_;
  }

  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr lane_mask operator~(lane_mask mask) {
    return lane_mask(~mask.bits_);
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr lane_mask operator&(lane_mask a, lane_mask b) {
    return lane_mask(a.bits_ & b.bits_);
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr lane_mask operator|(lane_mask a, lane_mask b) {
    return lane_mask(a.bits_ | b.bits_);
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr bool operator==(lane_mask a, lane_mask b) {
    return a.bits_ == b.bits_;
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr bool operator!=(lane_mask a, lane_mask b) {
    return a.bits_ != b.bits_;
  }

 private:
  template <int>
  friend class wave;
  using word = std::conditional_t<Lanes == 64, std::uint64_t, std::uint32_t>;

  WARPSAFE_DETAIL_HOST_DEVICE constexpr explicit lane_mask(word bits) : bits_(bits) {}

  word bits_ = 0;
};

}  // namespace warp
