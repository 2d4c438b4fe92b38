// HIP's older bf16 type, whose bits are a public member.
#pragma once

#include <hip/hip_bf16.h>

struct hip_bfloat16 {
  std::uint16_t data;

  hip_bfloat16() = default;
  explicit hip_bfloat16(float value) : data(__float2bfloat16(value).bits()) {}
  hip_bfloat16& operator=(float value) { return *this = hip_bfloat16(value); }
  operator float() const { return __ushort_as_bfloat16(data); }
  static hip_bfloat16 round_to_bfloat16(float value) { return hip_bfloat16(value); }

  hip_bfloat16 operator-() const { return hip_bfloat16(-float{*this}); }
  hip_bfloat16& operator+=(hip_bfloat16 other) { return *this = float{*this} + other; }
  hip_bfloat16& operator-=(hip_bfloat16 other) { return *this = float{*this} - other; }
  hip_bfloat16& operator*=(hip_bfloat16 other) { return *this = float{*this} * other; }
  hip_bfloat16& operator/=(hip_bfloat16 other) { return *this = float{*this} / other; }
  friend hip_bfloat16 operator+(hip_bfloat16 a, hip_bfloat16 b) { return a += b; }
  friend hip_bfloat16 operator-(hip_bfloat16 a, hip_bfloat16 b) { return a -= b; }
  friend hip_bfloat16 operator*(hip_bfloat16 a, hip_bfloat16 b) { return a *= b; }
  friend hip_bfloat16 operator/(hip_bfloat16 a, hip_bfloat16 b) { return a /= b; }
};
