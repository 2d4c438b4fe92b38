#pragma once

#include "run/base.h"

namespace warp::detail::run {

/// A wave's MODE register: how floating-point instructions round and treat subnormal numbers.
class mode_register {
 public:
  // Departures from IEEE arithmetic on fixed registers. Instructions take a slower path for them.
  static constexpr u32 rounds_f32 = 1;
  static constexpr u32 rounds_f16_f64 = 2;
  static constexpr u32 flushes_f32 = 4;
  static constexpr u32 flushes_f16_f64 = 8;
  static constexpr u32 saturates_f16 = 16;
  static constexpr u32 indexes_registers = 32;

  static constexpr int rounding_bit = 0;
  static constexpr int subnormal_bit = 4;
  static constexpr int dx10_clamp_bit = 8;
  static constexpr int ieee_bit = 9;
  static constexpr int f16_overflow_bit = 23;
  static constexpr int indexing_bit = 27;

  [[nodiscard]] u32 bits() const { return bits_; }
  [[nodiscard]] u32 departures() const { return departures_; }

  /// 0 is to nearest, 1 up, 2 down and 3 toward zero.
  [[nodiscard]] u32 rounding(bool is_f32) const {
    return bit_field(bits_, rounding_bit + (is_f32 ? 0 : 2), 2);
  }
  [[nodiscard]] bool flushes_sources(bool is_f32) const {
    return !has_bit(bits_, subnormal_bit + (is_f32 ? 0 : 2));
  }
  [[nodiscard]] bool flushes_results(bool is_f32) const {
    return !has_bit(bits_, subnormal_bit + (is_f32 ? 1 : 3));
  }

  void set_field(int first, int count, u32 value) {
    const u32 field = bit_field(~u64{0}, 0, count) << first;
    bits_ = (bits_ & ~field) | (value << first & field);
    departures_ = (rounding(true) != 0 ? rounds_f32 : 0) |
                  (rounding(false) != 0 ? rounds_f16_f64 : 0) |
                  (flushes_sources(true) || flushes_results(true) ? flushes_f32 : 0) |
                  (flushes_sources(false) || flushes_results(false) ? flushes_f16_f64 : 0) |
                  (has_bit(bits_, f16_overflow_bit) ? saturates_f16 : 0) |
                  (has_bit(bits_, indexing_bit) ? indexes_registers : 0);
  }

 private:
  u32 bits_ = 0;
  u32 departures_ = 0;
};

}  // namespace warp::detail::run
