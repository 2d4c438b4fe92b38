#include <cmath>

#include "arithmetic.h"

namespace warp::test {
namespace {

// A relation is the set of outcomes for which it holds. Every operand is exact as a `real`.
enum outcome : u8 { less = 1, equal = 2, greater = 4, unordered = 8 };

bool holds(int relation, real a, real b) {
  const int ordered = a < b ? less : greater;
  const int known = a == b ? equal : ordered;
  return (relation & (is_nan(a) || is_nan(b) ? unordered : known)) != 0;
}

void compare_all(const std::string& type) {
  constexpr std::array float_names{"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                   "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};
  constexpr std::array integer_names{"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};
  const bool is_float = type[0] == 'f';
  for (int relation = 0; relation < (is_float ? 16 : 8); ++relation) {
    const std::string name = is_float ? float_names.at(relation) : integer_names.at(relation);
    const std::string types = with_type("bit % %", type);
    const auto function = [=](real a, real b) { return holds(relation, a, b); };
    vector(concat("v_cmp_", name, '_', type), types, function);

    const std::string scalar_name = concat('_', name == "ne" ? "lg" : name, '_', type);
    const bool is_constant = relation == 0 || relation == (is_float ? 15 : 7);
    const bool has_scalar_form =
        is_float ? type != "f64"
                 : bits_of(type) == 32 || (type == "u64" && (name == "eq" || name == "ne"));
    if (has_scalar_form && !is_constant) {
      scalar("s_cmp" + scalar_name, types, function);
    }
    if (!is_float && bits_of(type) == 32 && !is_constant) {
      const real constant = type == "i32" ? -2 : 0xfffe;
      scalar("s_cmpk" + scalar_name, "bit " + type,
             [=](real a) { return holds(relation, a, constant); }, {.suffix = ", 0xfffe"});
    }
  }
}

void classify(const std::string& type, long double smallest_normal) {
  vector("v_cmp_class_" + type, concat("bit ", type, type == "f16" ? " u16" : " u32"),
         [=](real a, whole classes) {
           const long double size = std::abs(narrowed(a));
           int kind = size < smallest_normal ? 7 : 8;
           kind = size == 0 ? 6 : kind;
           kind = std::isinf(size) ? 9 : kind;
           kind = std::signbit(narrowed(a)) ? 11 - kind : kind;
           return (classes >> (is_nan(a) ? 1 : kind) & 1) != 0;
         });
}

void define_all() {
  for (const char* type : {"u16", "i16", "u32", "i32", "u64", "i64", "f16", "f32", "f64"}) {
    compare_all(type);
  }
  classify("f16", 0x1p-14L);
  classify("f32", 0x1p-126L);
  classify("f64", 0x1p-1022L);
  add(
      "v_cmp_class_f32 VCC, v2, v4", [](state& s) { s.vcc = s.exec; },
      [](state& s, noise&) {
        s.v[2].fill(0x7f800001);  // Signalling.
        s.v[4].fill(1);
      });

  // gfx9's form also writes a register.
  add("v_cmpx_lt_u32 vcc, v2, v4 | v_cmpx_lt_u32 v2, v4", [](state& s) {
    u64 mask = 0;
    s.each_active([&](int l) { mask |= u64{s.v[2][l] < s.v[4][l] ? 1U : 0U} << l; });
    s.exec = mask;
    s.vcc = s.is(generation::gfx9) ? mask : s.vcc;
  });
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
