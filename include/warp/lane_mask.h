#pragma once

#include <warp/detail/attributes.h>
#include <warp/detail/bits.h>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace warp {

/// A set of the lanes of a wave or group. It converts neither to nor from an integer that is too
/// narrow to hold every lane.
template <int Lanes>
class lane_mask {
  static_assert(detail::is_power_of_two<Lanes> && Lanes <= 64,
                "warpsafe: a mask has a power of two of lanes, up to 64");

 public:
  /// Visits the lanes from the lowest up, in a range-based for loop.
  class iterator;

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

  /// Lanes (lane, Lanes), for `lane` in [0, Lanes).
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr lane_mask above(int lane) {
    return ~below(lane + 1);
  }

  /// Bit i is lane i. Bits from `Lanes` up are ignored.
  template <class Integer>
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr lane_mask from_bits(Integer bits) {
    static_assert(std::is_integral_v<Integer> && std::numeric_limits<Integer>::digits >= Lanes,
                  "warpsafe: this integer is narrower than the wave and cannot name every lane; "
                  "use all(), only() or below(), or pass a std::uint64_t");
    return lane_mask(static_cast<word>(bits) & every_bit);
  }

  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE constexpr bool contains(int lane) const {
    return (bits_ >> lane & 1U) != 0;
  }

  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE constexpr bool empty() const { return bits_ == 0; }

  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE int count() const { return detail::count_bits(bits_); }

  /// The lowest lane, or -1 if there is none.
  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE int first() const { return detail::lowest_bit(bits_); }

  /// The highest lane, or -1 if there is none.
  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE int last() const { return detail::highest_bit(bits_); }

  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE iterator begin() const { return iterator(bits_); }
  [[nodiscard]] WARPSAFE_DETAIL_HOST_DEVICE iterator end() const { return iterator(0); }

  /// Bit i is lane i.
  template <class Integer, class = std::enable_if_t<std::is_integral_v<Integer>>>
  WARPSAFE_DETAIL_HOST_DEVICE constexpr explicit operator Integer() const {
    static_assert(std::numeric_limits<Integer>::digits >= Lanes,
                  "warpsafe: this integer is narrower than the wave and would lose lanes; convert "
                  "to std::uint64_t, or use empty(), count() or contains()");
    return static_cast<Integer>(bits_);
  }

  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr lane_mask operator~(lane_mask mask) {
    return lane_mask(mask.bits_ ^ every_bit);
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr lane_mask operator&(lane_mask a, lane_mask b) {
    return lane_mask(a.bits_ & b.bits_);
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr lane_mask operator|(lane_mask a, lane_mask b) {
    return lane_mask(a.bits_ | b.bits_);
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr lane_mask operator^(lane_mask a, lane_mask b) {
    return lane_mask(a.bits_ ^ b.bits_);
  }
  WARPSAFE_DETAIL_HOST_DEVICE constexpr lane_mask& operator&=(lane_mask other) {
    return *this = *this & other;
  }
  WARPSAFE_DETAIL_HOST_DEVICE constexpr lane_mask& operator|=(lane_mask other) {
    return *this = *this | other;
  }
  WARPSAFE_DETAIL_HOST_DEVICE constexpr lane_mask& operator^=(lane_mask other) {
    return *this = *this ^ other;
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr bool operator==(lane_mask a, lane_mask b) {
    return a.bits_ == b.bits_;
  }
  WARPSAFE_DETAIL_HOST_DEVICE friend constexpr bool operator!=(lane_mask a, lane_mask b) {
    return a.bits_ != b.bits_;
  }

 private:
  using word = std::conditional_t<Lanes == 64, std::uint64_t, std::uint32_t>;
  static constexpr word every_bit = ~word{0} >> (std::numeric_limits<word>::digits - Lanes);

  WARPSAFE_DETAIL_HOST_DEVICE constexpr explicit lane_mask(word bits) : bits_(bits) {}

  word bits_ = 0;
};

template <int Lanes>
class lane_mask<Lanes>::iterator {
 public:
  WARPSAFE_DETAIL_HOST_DEVICE int operator*() const { return detail::lowest_bit(remaining_); }

  WARPSAFE_DETAIL_HOST_DEVICE iterator& operator++() {
    remaining_ &= remaining_ - 1;
    return *this;
  }

  WARPSAFE_DETAIL_HOST_DEVICE bool operator!=(iterator other) const {
    return remaining_ != other.remaining_;
  }

 private:
  friend class lane_mask;
  WARPSAFE_DETAIL_HOST_DEVICE explicit iterator(word bits) : remaining_(bits) {}

  word remaining_;
};

}  // namespace warp
