// Integer arithmetic in the scalar unit.
#include "run/isa/scalar.h"

namespace warp::detail::run {
namespace {

/// The low 32 bits of an exact result. SCC says that the result does not fit in a T.
template <class T>
flagged<T> with_overflow(i64 exact) {
  return {static_cast<T>(exact), exact != static_cast<T>(exact)};
}

template <int By>
constexpr auto shift_and_add = [](u32 a, u32 b) { return with_overflow<u32>((i64{a} << By) + b); };

/// SCC says that the first source was chosen.
template <class T>
void define_extremes(instruction_set& set) {
  scalar(set, of<T>("s_min_%"), [](T a, T b) { return flagged<T>{std::min(a, b), a < b}; });
  scalar(set, of<T>("s_max_%"), [](T a, T b) { return flagged<T>{std::max(a, b), a >= b}; });
}

constexpr auto magnitude = [](i32 a) -> u32 { return a < 0 ? 0 - static_cast<u32>(a) : a; };

}  // namespace

void define_scalar_arithmetic(instruction_set& set) {
  constexpr scalar_rules in_place{.accumulates = true};
  scalar(set, "s_add_u32", shift_and_add<0>);
  scalar(set, "s_lshl1_add_u32", shift_and_add<1>);
  scalar(set, "s_lshl2_add_u32", shift_and_add<2>);
  scalar(set, "s_lshl3_add_u32", shift_and_add<3>);
  scalar(set, "s_lshl4_add_u32", shift_and_add<4>);
  scalar(set, "s_sub_u32", [](u32 a, u32 b) { return with_overflow<u32>(i64{a} - b); });
  scalar(set, "s_addc_u32",
         [](u32 a, u32 b, bool carry) { return with_overflow<u32>(i64{a} + b + to_bits(carry)); });
  scalar(set, "s_subb_u32", [](u32 a, u32 b, bool borrow) {
    return with_overflow<u32>(i64{a} - b - to_bits(borrow));
  });
  scalar(set, "s_add_i32", [](i32 a, i32 b) { return with_overflow<i32>(i64{a} + b); });
  scalar(set, "s_sub_i32", [](i32 a, i32 b) { return with_overflow<i32>(i64{a} - b); });
  scalar(
      set, "s_addk_i32",
      [](i16 constant, i32 old) { return with_overflow<i32>(i64{old} + constant); }, in_place);
  scalar(set, "s_add_u64", [](u64 a, u64 b) { return a + b; });
  scalar(set, "s_sub_u64", [](u64 a, u64 b) { return a - b; });

  scalar(set, "s_mul_i32", [](u32 a, u32 b) { return a * b; });
  scalar(
      set, "s_mulk_i32", [](i16 constant, u32 old) { return old * static_cast<u32>(constant); },
      in_place);
  scalar(set, "s_mul_hi_u32", [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; });
  scalar(set, "s_mul_hi_i32", [](i32 a, i32 b) -> u32 { return i64{a} * b >> 32; });
  scalar(set, "s_mul_u64", [](u64 a, u64 b) { return a * b; });

  scalar(set, "s_abs_i32", sets_scc(magnitude));
  scalar(set, "s_absdiff_i32",
         sets_scc([](u32 a, u32 b) { return magnitude(static_cast<i32>(a - b)); }));
  define_extremes<i32>(set);
  define_extremes<u32>(set);
}

}  // namespace warp::detail::run
