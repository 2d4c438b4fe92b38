// Dot products of the small values that one register holds.
#include "run/isa/lanewise.h"

namespace warp::detail::run {
namespace {

constexpr lanewise_rules accumulates{.accumulates = true};

template <class Result, class T>
constexpr auto float_dot2 = [](pair<T> a, pair<T> b, Result c) {
  // A product of two 16-bit floats is exact in a float.
  return Result(float{a.low} * float{b.low} + float{a.high} * float{b.high} + float{c});
};

template <int Width, bool IsSigned>
i32 element(u32 packed, int first) {
  const u32 at_top = packed << (32 - Width - first);
  return IsSigned ? static_cast<i32>(at_top) >> (32 - Width)
                  : static_cast<i32>(at_top >> (32 - Width));
}

template <class Result, int Width, bool SignedA, bool SignedB>
struct integer_dot {
  using packed = std::conditional_t<Width == 16, pair<u16>, u32>;

  template <class Sum>
  static Sum sum(packed a, packed b, Result c) {
    auto total = static_cast<Sum>(c);
    for (int first = 0; first < 32; first += Width) {
      total += static_cast<Sum>(element<Width, SignedA>(to_bits(a), first)) *
               static_cast<Sum>(element<Width, SignedB>(to_bits(b), first));
    }
    return total;
  }

  static lanewise_meaning meaning(bool saturates, lanewise_rules rules = {}) {
    if (saturates) {
      return meaning_of(
          [](packed a, packed b, Result c) { return saturate<Result>(sum<i64>(a, b, c)); }, rules);
    }
    return meaning_of([](packed a, packed b, Result c) { return sum<u32>(a, b, c); }, rules);
  }
};

/// Elements of 4 and 8 bits have no use for the selectors, which LLVM may print all the same.
void take_default_selectors(assembly& line) {
  if (line.take_bits("op_sel_hi").value_or(7) != 7) {
    throw not_modelled("its op_sel_hi");
  }
}

template <int Width>
void define_integer_dots(instruction_set& set) {
  using signed_dot = integer_dot<i32, Width, true, true>;
  using unsigned_dot = integer_dot<u32, Width, false, false>;
  const std::string stem = concat("v_dot", 32 / Width);
  add_lanewise(set, concat(stem, "_i32_i", Width), signed_dot::meaning(false),
               signed_dot::meaning(true));
  add_lanewise(set, concat(stem, "_u32_u", Width), unsigned_dot::meaning(false),
               unsigned_dot::meaning(true));
  add_lanewise(set, concat(stem, "c_i32_i", Width), signed_dot::meaning(false, accumulates));

  if constexpr (Width < 16) {
    // Here neg_lo says which of the two sources are signed.
    set.add(concat(stem, "_i32_iu", Width), [](assembly& line) {
      constexpr std::array by_signs{integer_dot<i32, Width, false, false>::meaning,
                                    integer_dot<i32, Width, true, false>::meaning,
                                    integer_dot<i32, Width, false, true>::meaning,
                                    signed_dot::meaning};
      const u32 signs = line.take_bits("neg_lo").value_or(0) % by_signs.size();
      take_default_selectors(line);
      return build_lanewise(line, by_signs[signs](line.take("clamp"), {}));
    });
  }
}

template <class A, class B>
constexpr auto eight_bit_dot4 = [](u32 a, u32 b, float c) {
  for (int first = 0; first < 32; first += 8) {
    c += from_bits<A>(a >> first) * from_bits<B>(b >> first);
  }
  return c;
};

}  // namespace

void define_dot_products(instruction_set& set) {
  lanewise(set, "v_dot2_f32_f16", float_dot2<float, half>);
  lanewise(set, "v_dot2_f32_bf16", float_dot2<float, bfloat>);
  lanewise(set, "v_dot2acc_f32_f16", float_dot2<float, half>, accumulates);
  lanewise(set, "v_dot2acc_f32_bf16", float_dot2<float, bfloat>, accumulates);
  lanewise(set, "v_dot2_f16_f16", float_dot2<half, half>);
  lanewise(set, "v_dot2_bf16_bf16", float_dot2<bfloat, bfloat>);

  define_integer_dots<16>(set);
  define_integer_dots<8>(set);
  define_integer_dots<4>(set);

  lanewise(set, "v_dot4_f32_fp8_fp8", eight_bit_dot4<fp8_ocp, fp8_ocp>);
  lanewise(set, "v_dot4_f32_fp8_bf8", eight_bit_dot4<fp8_ocp, bf8_ocp>);
  lanewise(set, "v_dot4_f32_bf8_fp8", eight_bit_dot4<bf8_ocp, fp8_ocp>);
  lanewise(set, "v_dot4_f32_bf8_bf8", eight_bit_dot4<bf8_ocp, bf8_ocp>);
}

}  // namespace warp::detail::run
