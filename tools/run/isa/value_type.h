#pragma once

#include <string>

#include "run/isa/assembly.h"
#include "run/isa/numbers.h"

namespace warp::detail::run {

/// A result with a carry or condition: a bit of a lane mask, or SCC for a scalar instruction.
template <class T>
struct flagged {
  T value;
  bool flag;
};

/// A source that is no operand, but the number of the lane.
enum class lane_number : u32 {};  // NOLINT(performance-enum-size): it stands for a register.

/// What the decoder needs to know of the C++ type of a source or result.
struct value_type {
  enum class form : u8 { none, flag, lane, unsigned_integer, signed_integer, f16, bf16, f32, f64 };

  form kind = form::none;
  u8 bits = 0;  ///< Of one element.
  bool is_pair = false;

  [[nodiscard]] constexpr int total_bits() const { return is_pair ? 2 * bits : bits; }
  [[nodiscard]] constexpr int words() const { return (total_bits() + 31) / 32; }
  [[nodiscard]] constexpr bool is_float() const { return kind >= form::f16; }
};

template <class T>
constexpr value_type type_of() {
  using enum value_type::form;
  if constexpr (is_pair<T>) {
    value_type element = type_of<decltype(T::low)>();
    element.is_pair = true;
    return element;
  } else if constexpr (std::is_same_v<T, bool>) {
    return {.kind = flag, .bits = 1};
  } else if constexpr (std::is_same_v<T, lane_number>) {
    return {.kind = lane, .bits = 32};
  } else if constexpr (std::is_same_v<T, half>) {
    return {.kind = f16, .bits = 16};
  } else if constexpr (std::is_same_v<T, bfloat>) {
    return {.kind = bf16, .bits = 16};
  } else if constexpr (std::is_floating_point_v<T>) {
    return {.kind = sizeof(T) == 4 ? f32 : f64, .bits = width_of<T>};
  } else {  // No mode or modifier treats an 8-bit float as a number.
    return {.kind = std::is_signed_v<T> ? signed_integer : unsigned_integer, .bits = width_of<T>};
  }
}

/// Splits a result into its value and its flag, either of which may be missing.
template <class R>
struct result_parts {
  static constexpr value_type value = type_of<R>();
  static constexpr bool has_flag = false;
};
template <>
struct result_parts<bool> {
  static constexpr value_type value{};
  static constexpr bool has_flag = true;
};
template <class T>
struct result_parts<flagged<T>> {
  static constexpr value_type value = type_of<T>();
  static constexpr bool has_flag = true;
};

/// The bits that a constant operand supplies to a source of this type.
u64 constant_bits(const operand& constant, value_type type);

/// Puts a type into a mnemonic: "%" becomes "f32" and the like, and "#" the number of bits.
std::string mnemonic_for(std::string_view pattern, value_type type);

template <class T>
std::string of(std::string_view pattern) {
  return mnemonic_for(pattern, type_of<T>());
}

}  // namespace warp::detail::run
