#include "host_numbers.h"

#include <cmath>
#include <map>

namespace warp::test {
namespace {

real power_of_two(int exponent) { return std::ldexp(1.0L, exponent); }

}  // namespace

int bits_of(std::string_view type) {
  return type == "bit" ? 1 : std::stoi(std::string(type.substr(type.find_first_of("0123456789"))));
}

number_type::number_type(std::string_view name, const target& device)
    : bits(bits_of(name)), is_signed(name[0] == 'i') {
  static const std::map<std::string_view, int> exponents{{"f16", 5},  {"bf16", 8}, {"f32", 8},
                                                         {"f64", 11}, {"fp8", 4},  {"bf8", 5}};
  if (const auto found = exponents.find(name); found != exponents.end()) {
    exponent_bits = found->second;
    mantissa_bits = bits - 1 - exponent_bits;
    has_minus_zero = bits > 8 || device.chip != "gfx942";
    has_infinity = has_minus_zero && name != "fp8";
    bias = (1 << (exponent_bits - 1)) - (has_minus_zero ? 1 : 0);
  }
}

whole number_type::to_whole(u64 raw) const {
  const whole value = raw & mask();
  return is_signed && has_bit(raw, bits - 1) ? value - (whole{1} << bits) : value;
}

real number_type::to_real(u64 raw) const {
  if (!is_float()) {
    return static_cast<real>(to_whole(raw));
  }
  const u64 magnitude = raw & mask() >> 1;
  const u64 mantissa = magnitude % (u64{1} << mantissa_bits);
  const auto exponent = static_cast<int>(magnitude >> mantissa_bits);
  const real sign = has_bit(raw, bits - 1) ? -1 : 1;
  if (has_infinity && exponent == (1 << exponent_bits) - 1) {
    return mantissa == 0 ? sign * INFINITY : NAN;
  }
  if (!has_infinity && (has_minus_zero ? magnitude == mask() >> 1 : magnitude == 0 && sign < 0)) {
    return NAN;
  }
  const u64 digits = mantissa + (exponent == 0 ? 0 : u64{1} << mantissa_bits);
  return sign * digits * power_of_two(std::max(exponent, 1) - bias - mantissa_bits);
}

u64 number_type::encode(whole value) const {
  return is_float() ? encode(static_cast<real>(value)) : static_cast<u64>(value) & mask();
}

u64 number_type::encode(real value) const {
  if (!is_float()) {  // Toward zero, saturating, and 0 for NaN.
    const auto highest = static_cast<real>(is_signed ? mask() >> 1 : mask());
    const real lowest = is_signed ? -highest - 1 : 0;
    const whole integer =
        is_nan(value) ? 0 : static_cast<whole>(std::clamp(value, lowest, highest));
    return static_cast<u64>(integer) & mask();
  }
  const u64 sign_bit = u64{1} << (bits - 1);
  const u64 nan = has_minus_zero ? sign_bit - 1 : sign_bit;
  const u64 infinity = has_infinity ? sign_bit - (u64{1} << mantissa_bits) : nan;
  if (is_nan(value)) {
    return nan;
  }
  const bool is_negative = std::signbit(narrowed(value));
  const real size = is_negative ? -value : value;
  const int exponent =
      size == 0 ? 1 - bias : std::clamp(std::ilogb(narrowed(size)), 1 - bias, 2 * bias);
  const real steps =
      std::min<real>(size / power_of_two(exponent - mantissa_bits), power_of_two(60));
  auto digits = static_cast<u64>(steps);
  digits += steps - digits > 0.5 || (steps - digits == 0.5 && digits % 2 == 1) ? 1 : 0;
  const whole code = (whole{exponent + bias - 1} << mantissa_bits) + digits;
  const u64 magnitude = code >= infinity ? infinity : static_cast<u64>(code);
  return magnitude | (is_negative && (has_minus_zero || magnitude != 0) ? sign_bit : 0);
}

u64 number_type::sample(noise& random) const {
  const u64 kind = random() % 4;
  u64 raw = random() & mask();
  if (!is_float()) {
    const std::array<u64, 12> edges{0,  1,  2,  15,       16,          31,
                                    32, 63, 64, 0xffffff, mask() >> 1, 0x800000};
    const u64 edge = edges.at(random() % edges.size());
    const std::array<u64, 4> choices{edge, ~edge, raw >> random() % bits, raw};
    return choices.at(kind) & mask();
  }
  const u64 one = encode(real{1});
  const u64 normal = u64{1} << mantissa_bits;
  const u64 infinity = encode(real{INFINITY}) & mask() >> 1;
  const std::array<u64, 14> edges{0,
                                  1,
                                  normal - 1,
                                  normal,
                                  one - 1,
                                  one,
                                  one + 1,
                                  one - normal,
                                  encode(real{1.5}),
                                  encode(real{2.5}),
                                  encode(real{0x1p31}),
                                  infinity - 1,
                                  infinity,
                                  mask() >> 1};
  if (kind < 2) {
    raw = (edges.at(random() % edges.size()) | raw << (bits - 1)) & mask();
  } else if (kind == 2) {
    raw = encode(static_cast<real>(static_cast<i32>(random())) *
                 power_of_two(-20 - static_cast<int>(random() % 14)));
  }
  return is_nan(to_real(raw)) && has_infinity ? raw | normal / 2 : raw;
}

bool number_type::is_within(u64 expected, u64 actual, int last_places) const {
  if (!is_float()) {
    return expected == actual;
  }
  if (is_nan(to_real(expected)) || is_nan(to_real(actual))) {
    return is_nan(to_real(expected)) && is_nan(to_real(actual));
  }
  const bool both_zero = last_places != 0 && to_real(expected) == to_real(actual);
  return both_zero ||
         std::max(expected, actual) - std::min(expected, actual) <= static_cast<u64>(last_places);
}

real sticky_sum(real a, real b) {
  const real sum = a + b;
  const real part_of_b = sum - a;
  const real lost = (a - (sum - part_of_b)) + (b - part_of_b);
  const auto bits = std::bit_cast<whole>(sum);
  if (lost == 0 || is_nan(lost) || bits % 2 != 0) {
    return sum;
  }
  return std::bit_cast<real>(bits + ((lost < 0) == (sum < 0) ? 1 : -1));
}

}  // namespace warp::test
