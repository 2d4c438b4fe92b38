// Integer arithmetic in the vector unit.
#include "run/isa/lanewise.h"

namespace warp::detail::run {
namespace {

constexpr lanewise_rules keeps_high{.keeps_high_half = true};

/// From a function that gives an exact result, one that wraps to T and one that saturates.
template <class T, class Exact, class Signature = decltype(&Exact::operator())>
struct narrowed;

template <class T, class Exact, class Owner, class Wide, class... Sources>
struct narrowed<T, Exact, Wide (Owner::*)(Sources...) const> {
  static constexpr auto wrapping = [](Sources... sources) {
    return static_cast<T>(Exact{}(sources...));
  };
  static constexpr auto saturating = [](Sources... sources) {
    return saturate<T>(Exact{}(sources...));
  };
};

template <class T, class Exact>
void clampable(instruction_set& set, const std::string& name, Exact /*stateless*/,
               lanewise_rules rules = {}) {
  using forms = narrowed<T, Exact>;
  add_lanewise(set, name, meaning_of(forms::wrapping, rules), meaning_of(forms::saturating, rules));
}

template <class T, class Exact>
void clampable_pairs(instruction_set& set, const std::string& name, Exact /*stateless*/) {
  using forms = narrowed<T, Exact>;
  add_lanewise(set, name, meaning_of(on_pairs(forms::wrapping)),
               meaning_of(on_pairs(forms::saturating)));
}

template <class T>
constexpr auto smaller = [](T a, T b) { return std::min(a, b); };
template <class T>
constexpr auto larger = [](T a, T b) { return std::max(a, b); };

template <class T>
void define_for_type(instruction_set& set) {
  constexpr auto add = [](T a, T b) { return i64{a} + b; };
  constexpr auto subtract = [](T a, T b) { return i64{a} - b; };
  // gfx9 has the signed forms only in the encoding that keeps the other half.
  constexpr lanewise_rules rules{.keeps_high_half = std::is_signed_v<T>};
  clampable<T>(set, of<T>("v_add_%"), add, rules);
  clampable<T>(set, of<T>("v_sub_%"), subtract, rules);
  if constexpr (std::is_unsigned_v<T>) {
    clampable<T>(set, of<T>("v_subrev_%"), [](T a, T b) { return i64{b} - a; });
  }

  lanewise(set, of<T>("v_min_%"), smaller<T>);
  lanewise(set, of<T>("v_max_%"), larger<T>);
  lanewise(
      set, of<T>("v_min3_%"), [](T a, T b, T c) { return smaller<T>(smaller<T>(a, b), c); },
      keeps_high);
  lanewise(
      set, of<T>("v_max3_%"), [](T a, T b, T c) { return larger<T>(larger<T>(a, b), c); },
      keeps_high);
  lanewise(
      set, of<T>("v_med3_%"),
      [](T a, T b, T c) { return larger<T>(smaller<T>(a, b), smaller<T>(larger<T>(a, b), c)); },
      keeps_high);

  if constexpr (width_of<T> == 16) {
    using wide = std::conditional_t<std::is_signed_v<T>, i32, u32>;
    constexpr auto multiply_add = [](T a, T b, T c) { return i64{a} * b + c; };
    clampable<T>(set, of<T>("v_mad_%"), multiply_add, keeps_high);
    clampable<wide>(set, of<wide>("v_mad_%") + of<T>("_%"),
                    [](T a, T b, wide c) { return i64{a} * b + c; });
    clampable_pairs<T>(set, of<T>("v_pk_add_%"), add);
    clampable_pairs<T>(set, of<T>("v_pk_sub_%"), subtract);
    clampable_pairs<T>(set, of<T>("v_pk_mad_%"), multiply_add);
    lanewise(set, of<T>("v_pk_min_%"), on_pairs(smaller<T>));
    lanewise(set, of<T>("v_pk_max_%"), on_pairs(larger<T>));
  } else {
    lanewise(set, of<T>("v_minmax_%"),
             [](T a, T b, T c) { return larger<T>(smaller<T>(a, b), c); });
    lanewise(set, of<T>("v_maxmin_%"),
             [](T a, T b, T c) { return smaller<T>(larger<T>(a, b), c); });
  }
}

template <class T>
void define_multiplication(instruction_set& set) {
  using wide = std::conditional_t<std::is_signed_v<T>, i64, u64>;
  static constexpr auto low_24 = [](T a) -> i64 {
    return static_cast<T>(static_cast<u32>(a) << 8) >> 8;
  };
  const std::string of_24_bits = of<T>("_%") + (std::is_signed_v<T> ? "_i24" : "_u24");
  clampable<T>(set, "v_mul" + of_24_bits, [](T a, T b) { return low_24(a) * low_24(b); });
  clampable<T>(set, "v_mad" + of_24_bits, [](T a, T b, T c) { return low_24(a) * low_24(b) + c; });
  lanewise(set, "v_mul_hi" + of_24_bits,
           [](T a, T b) -> u32 { return low_24(a) * low_24(b) >> 32; });
  lanewise(set, of<T>("v_mul_hi_%"), [](T a, T b) -> u32 { return wide{a} * b >> 32; });

  // The flag is bit 64 of the exact sum.
  lanewise(set, of<wide>("v_mad_%") + of<T>("_%"), [](T a, T b, wide c) {
    const auto product = static_cast<u64>(wide{a} * b);
    const u64 sum = product + static_cast<u64>(c);
    const bool signs_differ = std::is_signed_v<T> && (product ^ static_cast<u64>(c)) >> 63 != 0;
    return flagged<u64>{sum, (sum < product) != signs_differ};
  });
}

constexpr auto add_with_carry = [](u32 a, u32 b, bool carry) {
  const u32 sum = a + b + to_bits(carry);
  return flagged<u32>{sum, choose(a ^ b, ~sum, a) >> 31 != 0};
};

constexpr auto subtract_with_borrow = [](u32 a, u32 b, bool borrow) {
  const u32 difference = a - b - to_bits(borrow);
  return flagged<u32>{difference, choose(a ^ b, b, difference) >> 31 != 0};
};

/// With `clamp`, a result that carried or borrowed becomes `Limit`.
template <u32 Limit, class Function>
void with_carry_out(instruction_set& set, const std::string& name, Function function) {
  constexpr auto saturating = [](u32 a, u32 b) {
    const flagged<u32> result = Function{}(a, b);
    return flagged<u32>{result.flag ? Limit : result.value, result.flag};
  };
  add_lanewise(set, name, meaning_of(function), meaning_of(saturating));
}

void define_carries(instruction_set& set) {
  with_carry_out<~0U>(set, "v_add_co_u32",
                      [](u32 a, u32 b) { return add_with_carry(a, b, false); });
  with_carry_out<0>(set, "v_sub_co_u32",
                    [](u32 a, u32 b) { return subtract_with_borrow(a, b, false); });
  with_carry_out<0>(set, "v_subrev_co_u32",
                    [](u32 a, u32 b) { return subtract_with_borrow(b, a, false); });
  lanewise(set, "v_add_co_ci_u32", add_with_carry);
  lanewise(set, "v_sub_co_ci_u32", subtract_with_borrow);
  lanewise(set, "v_subrev_co_ci_u32",
           [](u32 a, u32 b, bool borrow) { return subtract_with_borrow(b, a, borrow); });
}

u32 distance(u32 a, u32 b) { return std::max(a, b) - std::min(a, b); }

/// Adds up `term` of the corresponding fields of a and b.
template <int Width, class Term>
i64 sum_over_fields(u32 a, u32 b, Term term) {
  u32 sum = 0;
  for (int first = 0; first < 32; first += Width) {
    sum += term(bit_field(a, first, Width), bit_field(b, first, Width), first);
  }
  return sum;
}

void define_pixel_arithmetic(instruction_set& set) {
  static constexpr auto apart = [](u32 a, u32 b, int) { return distance(a, b); };
  clampable<u32>(set, "v_sad_u8",
                 [](u32 a, u32 b, u32 c) { return sum_over_fields<8>(a, b, apart) + c; });
  clampable<u32>(set, "v_sad_hi_u8",
                 [](u32 a, u32 b, u32 c) { return (sum_over_fields<8>(a, b, apart) << 16) + c; });
  clampable<u32>(set, "v_sad_u16",
                 [](u32 a, u32 b, u32 c) { return sum_over_fields<16>(a, b, apart) + c; });
  clampable<u32>(set, "v_sad_u32", [](u32 a, u32 b, u32 c) { return i64{distance(a, b)} + c; });
  clampable<u32>(set, "v_msad_u8", [](u32 a, u32 b, u32 c) {
    return sum_over_fields<8>(a, b, [](u32 x, u32 y, int) { return y == 0 ? 0 : distance(x, y); }) +
           c;
  });
  lanewise(set, "v_lerp_u8", [](u32 a, u32 b, u32 round) -> u32 {
    return sum_over_fields<8>(
        a, b, [=](u32 x, u32 y, int first) { return (x + y + (round >> first & 1)) / 2 << first; });
  });
}

}  // namespace

void define_integers(instruction_set& set) {
  define_for_type<u16>(set);
  define_for_type<i16>(set);
  define_for_type<u32>(set);
  define_for_type<i32>(set);
  define_multiplication<u32>(set);
  define_multiplication<i32>(set);
  define_carries(set);
  define_pixel_arithmetic(set);

  constexpr auto multiply_16 = [](u16 a, u16 b) -> u16 { return u32{a} * b; };
  lanewise(set, "v_mul_lo_u16", multiply_16);
  lanewise(set, "v_pk_mul_lo_u16", on_pairs(multiply_16));
  lanewise(set, "v_mul_lo_u32", [](u32 a, u32 b) { return a * b; });

  lanewise(set, "v_add3_u32", [](u32 a, u32 b, u32 c) { return a + b + c; });
  lanewise(set, "v_xad_u32", [](u32 a, u32 b, u32 c) { return (a ^ b) + c; });
  lanewise(set, "v_add_lshl_u32", [](u32 a, u32 b, u32 by) { return (a + b) << by % 32; });
  lanewise(set, "v_lshl_add_u32", [](u32 a, u32 by, u32 c) { return (a << by % 32) + c; });
  lanewise(set, "v_lshl_add_u64", [](u64 a, u32 by, u64 c) { return (a << by % 8) + c; });
}

}  // namespace warp::detail::run
