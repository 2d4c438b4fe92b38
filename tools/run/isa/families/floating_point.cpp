// Floating-point arithmetic that is exact or correctly rounded.
#include "run/isa/lanewise.h"

namespace warp::detail::run {
namespace {

constexpr lanewise_rules keeps_high{.keeps_high_half = true};
constexpr lanewise_rules accumulates{.accumulates = true};

template <class T>
constexpr auto add = [](T a, T b) { return T(a + b); };
template <class T>
constexpr auto multiply = [](T a, T b) { return T(a * b); };

template <class T>
constexpr auto fused_multiply_add = [](T a, T b, T c) {
  if constexpr (narrow<T>) {
    return T(double{a} * double{b} + double{c});  // Exact wherever that could change the rounding.
  } else {
    return std::fma(a, b, c);
  }
};

template <class T>
word_for<T> nan_fill(T a) {
  return fill_if<word_for<T>>(std::isnan(computed_as<T>{a}));
}

template <class T>
constexpr word_for<T> quiet_bit =
    word_for<T>{1} << (narrow<T> ? 9 : std::numeric_limits<computed_as<T>>::digits - 2);

enum class nan_rule : u8 {
  signalling_wins,  ///< v_min up to gfx11, in the IEEE mode that compute kernels have.
  number_wins,      ///< v_min_num.
  nan_wins,         ///< v_minimum.
};

/// Minus zero is less than plus zero.
template <class T, nan_rule Rule, bool Larger>
constexpr auto extreme = [](T a, T b) {
  using word = word_for<T>;
  const auto wins = [](T x) {
    const word is_signalling = fill_if<word>((to_bits(x) & quiet_bit<T>) == 0);
    return nan_fill(x) & (fill_if<word>(Rule == nan_rule::nan_wins) |
                          (fill_if<word>(Rule == nan_rule::signalling_wins) & is_signalling));
  };
  const word of_equals = Larger ? to_bits(a) & to_bits(b) : to_bits(a) | to_bits(b);
  word result = choose(fill_if<word>(Larger ? a > b : a < b) | nan_fill(b), to_bits(a), to_bits(b));
  result = choose(fill_if<word>(a == b), of_equals, result);
  result = choose(wins(b), to_bits(b) | quiet_bit<T>, result);
  return from_bits<T>(
      choose(wins(a) | (nan_fill(a) & nan_fill(b)), to_bits(a) | quiet_bit<T>, result));
};

template <class T, class First, class Second>
constexpr auto then(First /*stateless*/, Second /*stateless*/) {
  return [](T a, T b, T c) { return Second{}(First{}(a, b), c); };
}

/// `low` and `high` are "min" and "max", or "minimum" and "maximum".
template <class T, nan_rule Rule>
void define_extremes(instruction_set& set, const std::string& low, const std::string& high,
                     const std::string& suffix) {
  static constexpr auto least = extreme<T, Rule, false>;
  static constexpr auto most = extreme<T, Rule, true>;
  const auto name = [&](const std::string& stem) { return of<T>("v_" + stem + suffix + "_%"); };
  lanewise(set, name(low), least);
  lanewise(set, name(high), most);
  if constexpr (width_of<T> < 64) {
    lanewise(set, name(low + "3"), then<T>(least, least), keeps_high);
    lanewise(set, name(high + "3"), then<T>(most, most), keeps_high);
    lanewise(set, name(low + high), then<T>(least, most));
    lanewise(set, name(high + low), then<T>(most, least));
  }
  if constexpr (width_of<T> < 64 && Rule != nan_rule::nan_wins) {
    constexpr auto median = [](T a, T b, T c) {
      const T smallest = least(least(a, b), c);
      const T middle = most(least(a, b), least(most(a, b), c));
      return from_bits<T>(
          choose(nan_fill(a) | nan_fill(b) | nan_fill(c), to_bits(smallest), to_bits(middle)));
    };
    lanewise(set, name("med3"), median, keeps_high);
  }
  if constexpr (width_of<T> == 16) {
    lanewise(set, name("pk_" + low), on_pairs(least));
    lanewise(set, name("pk_" + high), on_pairs(most));
  }
  if constexpr (width_of<T> == 16 && Rule == nan_rule::nan_wins) {
    lanewise(set, name("pk_" + low + "3"), on_pairs(then<T>(least, least)));
    lanewise(set, name("pk_" + high + "3"), on_pairs(then<T>(most, most)));
  }
}

/// Whatever the rounding mode is.
template <class Wide>
Wide nearest_even(Wide a) {
  const Wide below = std::floor(a);
  const Wide rest = a - below;
  const bool is_odd = std::floor(below / 2) * 2 != below;
  return std::copysign((rest > Wide{0.5}) | ((rest == Wide{0.5}) & is_odd) ? below + 1 : below, a);
}

template <class T>
void define_parts(instruction_set& set) {
  using wide = computed_as<T>;
  using exponent = std::conditional_t<narrow<T>, i16, i32>;
  lanewise(set, of<T>("v_floor_%"), [](T a) { return T(std::floor(wide{a})); });
  lanewise(set, of<T>("v_ceil_%"), [](T a) { return T(std::ceil(wide{a})); });
  lanewise(set, of<T>("v_trunc_%"), [](T a) { return T(std::trunc(wide{a})); });
  lanewise(set, of<T>("v_rndne_%"), [](T a) { return T(nearest_even(wide{a})); });
  lanewise(set, of<T>("v_fract_%"), [](T a) {
    const T fraction(a - std::floor(wide{a}));
    return fraction == 1 ? from_bits<T>(to_bits(fraction) - 1) : fraction;
  });

  lanewise(set, of<T>("v_ldexp_%"), [](T a, exponent by) {
    if constexpr (width_of<T> == 64) {
      return std::ldexp(a, by);
    } else {  // The product is exact as a double, and needs no call.
      const u64 power = static_cast<u64>(1023 + std::clamp<i32>(by, -400, 400)) << 52;
      return T(static_cast<wide>(wide{a} * from_bits<double>(power)));
    }
  });
  lanewise(set, of<T>("v_frexp_mant_%"), [](T a) {
    int power = 0;
    return T(std::frexp(wide{a}, &power));
  });
  lanewise(set, of<exponent>("v_frexp_exp_%") + of<T>("_%"), [](T a) {
    const wide value = a;
    return static_cast<exponent>(std::isfinite(value) && value != 0 ? std::ilogb(value) + 1 : 0);
  });
}

template <class T>
void define_for_type(instruction_set& set) {
  lanewise(set, of<T>("v_add_%"), add<T>);
  lanewise(set, of<T>("v_mul_%"), multiply<T>);
  lanewise(set, of<T>("v_fma_%"), fused_multiply_add<T>, keeps_high);
  lanewise(set, of<T>("v_fmac_%"), fused_multiply_add<T>, accumulates);
  if constexpr (width_of<T> < 64) {
    lanewise(set, of<T>("v_sub_%"), [](T a, T b) { return T(a - b); });
    lanewise(set, of<T>("v_subrev_%"), [](T a, T b) { return T(b - a); });
    lanewise(set, of<T>("v_pk_add_%"), on_pairs(add<T>));
    lanewise(set, of<T>("v_pk_mul_%"), on_pairs(multiply<T>));
    lanewise(set, of<T>("v_pk_fma_%"), on_pairs(fused_multiply_add<T>));

    // gfx9's unfused form rounds twice, and has no subnormal numbers.
    constexpr auto multiply_add = [](T a, T b, T c) {
      return flushed(add<T>(flushed(multiply<T>(flushed(a), flushed(b))), flushed(c)));
    };
    lanewise(set, of<T>("v_mad_%"), multiply_add, keeps_high);
    lanewise(set, of<T>("v_mac_%"), multiply_add, {.accumulates = true, .keeps_high_half = true});
  }
  define_extremes<T, nan_rule::signalling_wins>(set, "min", "max", "");
  define_extremes<T, nan_rule::number_wins>(set, "min", "max", "_num");
  define_extremes<T, nan_rule::nan_wins>(set, "minimum", "maximum", "");
  define_parts<T>(set);
}

}  // namespace

void define_floating_point(instruction_set& set) {
  define_for_type<half>(set);
  define_for_type<float>(set);
  define_for_type<double>(set);
  lanewise(set, "v_pk_fmac_f16", on_pairs(fused_multiply_add<half>), accumulates);

  constexpr auto fma_to_half = [](float a, float b, float c) { return half(std::fma(a, b, c)); };
  lanewise(set, "v_fma_mix_f32", fused_multiply_add<float>, {.mixes_precision = true});
  lanewise(set, "v_fma_mixlo_f16", fma_to_half, {.keeps_high_half = true, .mixes_precision = true});
  lanewise(set, "v_fma_mixhi_f16", fma_to_half,
           {.mixes_precision = true, .writes_high_half = true});

  // Direct3D 9's rule: zero times anything is zero.
  lanewise(set, "v_mul_dx9_zero_f32",
           [](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; });
}

}  // namespace warp::detail::run
