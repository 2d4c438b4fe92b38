#pragma once

#include <cstdint>
#include <cstring>

#include "report/finding.h"

namespace warp::detail::run {

// The ISA documents' own names for these types.
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

using report::concat;
using report::finding;
using report::hex;
using report::to_text;

/// The exit status when the runner cannot go on.
constexpr int cannot_go_on = 125;

constexpr u32 bit_field(u64 value, int first, int count) {
  return static_cast<u32>(value >> first & ((u64{1} << count) - 1));
}

constexpr bool has_bit(u64 value, int index) { return (value >> index & 1) != 0; }

constexpr u64 round_up(u64 value, u64 step) { return (value + step - 1) / step * step; }

// A device address is the host's address of the same bytes.
inline u64 address_of(const volatile void* pointer) { return reinterpret_cast<u64>(pointer); }

template <class T = u8>
T* pointer_to(u64 address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class T>
T read_unaligned(const void* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void write_unaligned(void* bytes, const T& value) {
  std::memcpy(bytes, &value, sizeof value);
}

/// An object that is never destroyed, since HIP still calls in while the process exits.
template <class T>
T& immortal() {
  static T* const object = new T;
  return *object;
}

}  // namespace warp::detail::run
