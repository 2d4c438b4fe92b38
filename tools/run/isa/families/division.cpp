// The three helpers of a correctly rounded division. The compiler scales both operands out of the
// subnormal range, refines a reciprocal, undoes the scaling in the last step, and mends the special
// cases.
#include "run/isa/lanewise.h"

namespace warp::detail::run {
namespace {

template <class T>
struct division {
  static constexpr bool is_f32 = sizeof(T) == 4;
  static constexpr int mantissa_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T scale = is_f32 ? 0x1p64 : 0x1p128;
  static constexpr T smallest_normal = std::numeric_limits<T>::min();

  /// Holds a product of two T exactly, and has room for the scaling.
  using exact = std::conditional_t<is_f32, double, __float128>;

  static int exponent(T a) { return static_cast<int>(to_bits(std::abs(a)) >> mantissa_bits); }

  /// `value` is one of the other two. The flag says that the quotient was scaled.
  static flagged<T> scaled(T value, T denominator, T numerator) {
    if (numerator == 0 || denominator == 0) {
      return {std::numeric_limits<T>::quiet_NaN(), false};
    }
    const bool reciprocal_is_tiny = std::abs(denominator) > 1 / smallest_normal;
    const bool quotient_is_tiny = std::abs(numerator / denominator) < smallest_normal;
    if (exponent(numerator) - exponent(denominator) >= (is_f32 ? 96 : 768)) {
      return {value == denominator ? value * scale : value, true};
    }
    if (exponent(denominator) == 0) {
      return {value * scale, false};
    }
    if (reciprocal_is_tiny) {
      const bool is_kept = quotient_is_tiny && value != denominator;
      return {is_kept ? value : value / scale, quotient_is_tiny};
    }
    if (quotient_is_tiny) {
      return {value == numerator ? value * scale : value, true};
    }
    return {exponent(numerator) <= (is_f32 ? 23 : 53) ? value * scale : value, false};
  }

  /// A scaled quotient was either very large or very small, and its exponent tells which.
  static T last_step(T error, T reciprocal, T quotient, bool was_scaled) {
    if (!was_scaled) {
      return std::fma(error, reciprocal, quotient);
    }
    const exact sum = exact{error} * reciprocal + quotient;
    return static_cast<T>(exponent(quotient) >= bias ? sum * scale : sum / scale);
  }
};

template <class T>
constexpr auto fix_up = [](T estimate, T denominator, T numerator) {
  using wide = computed_as<T>;
  const auto is_special = [](wide a) { return !std::isfinite(a) || a == 0; };
  const T plain(numerator / denominator);
  // Where the scaled sequence overflows or underflows, the hardware gives infinity or zero.
  if (is_special(numerator) || is_special(denominator) || is_special(plain)) {
    return plain;
  }
  return T(std::copysign(wide{estimate}, wide{plain}));
};

template <class T>
void define_for_type(instruction_set& set) {
  constexpr lanewise_rules keeps_subnormals{.ignores_modes = true};
  lanewise(set, of<T>("v_div_scale_%"), [](T a, T b, T c) { return division<T>::scaled(a, b, c); });
  lanewise(
      set, of<T>("v_div_fmas_%"),
      [](T a, T b, T c, bool vcc) { return division<T>::last_step(a, b, c, vcc); },
      keeps_subnormals);
  lanewise(set, of<T>("v_div_fixup_%"), fix_up<T>);
}

}  // namespace

void define_division(instruction_set& set) {
  define_for_type<float>(set);
  define_for_type<double>(set);
  lanewise(set, "v_div_fixup_f16", fix_up<half>, {.keeps_high_half = true});
}

}  // namespace warp::detail::run
