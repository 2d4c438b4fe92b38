#include "arithmetic.h"

namespace warp::test {
namespace {

using W = whole;

W limited(W value, const std::string& type) {
  const int bits = bits_of(type);
  const W lowest = type[0] == 'i' ? -(W{1} << (bits - 1)) : 0;
  return std::clamp(value, lowest, lowest + (W{1} << bits) - 1);
}

W field(W value, int first, int bits, bool is_signed) {
  const W part = value >> first & ((W{1} << bits) - 1);
  return is_signed && part >> (bits - 1) != 0 ? part - (W{1} << bits) : part;
}

/// The operation as it is, which wraps, and with `clamp`, which saturates.
void both_forms(const std::string& names, const std::string& types,
                const std::function<W(W, W, W)>& exact, variant how = {}) {
  const std::size_t start = types.starts_with("2x") ? 2 : 0;
  const std::string result = types.substr(start, types.find(' ') - start);
  const auto overflows = [=](W value) { return value != limited(value, result); };
  vector(
      names, types,
      [=](W a, W b, W c) { return answer(exact(a, b, c), overflows(exact(a, b, c))); }, how);
  how.suffix += " clamp";
  vector(
      names, types,
      [=](W a, W b, W c) {
        return answer(limited(exact(a, b, c), result), overflows(exact(a, b, c)));
      },
      how);
}

void scalar_arithmetic() {
  const variant scc{.has_flag = true};
  const auto checked = [](W value, const char* type) {
    return answer(value, value != limited(value, type));
  };
  for (const char* type : {"u32", "i32"}) {
    const std::string types = with_type("% % %", type);
    scalar(with_type("s_add_%", type), types, [=](W a, W b) { return checked(a + b, type); }, scc);
    scalar(with_type("s_sub_%", type), types, [=](W a, W b) { return checked(a - b, type); }, scc);
    scalar(
        with_type("s_min_%", type), types, [](W a, W b) { return answer(std::min(a, b), a < b); },
        scc);
    scalar(
        with_type("s_max_%", type), types, [](W a, W b) { return answer(std::max(a, b), a >= b); },
        scc);
    scalar(with_type("s_mul_hi_%", type), types, [](W a, W b) { return a * b >> 32; });
  }
  for (int by = 1; by <= 4; ++by) {
    scalar(
        concat("s_lshl", by, "_add_u32"), "u32 u32 u32",
        [=](W a, W b) { return checked((a << by) + b, "u32"); }, scc);
  }
  scalar(
      "s_addc_u32", "u32 u32 u32 bit", [=](W a, W b, W c) { return checked(a + b + c, "u32"); },
      scc);
  scalar(
      "s_subb_u32", "u32 u32 u32 bit", [=](W a, W b, W c) { return checked(a - b - c, "u32"); },
      scc);
  scalar("s_add_nc_u64", "u64 u64 u64", [](W a, W b) { return a + b; });
  scalar("s_sub_nc_u64", "u64 u64 u64", [](W a, W b) { return a - b; });
  scalar("s_mul_i32", "i32 i32 i32", [](W a, W b) { return a * b; });
  scalar("s_mul_u64", "i64 i64 i64", [](W a, W b) { return a * b; });
  scalar("s_abs_i32", "i32 i32", [](W a) { return answer(std::max(a, -a), a != 0); }, scc);
  scalar(
      "s_absdiff_i32", "i32 i32 i32",
      [](W a, W b) {
        return answer(std::max(field(a - b, 0, 32, true), -field(a - b, 0, 32, true)), a != b);
      },
      scc);
  scalar("s_addk_i32", "i32 i32", [=](W old) { return checked(old - 3, "i32"); },
         {.suffix = ", 0xfffd", .has_flag = true, .accumulates = true});
  scalar("s_mulk_i32", "i32 i32", [](W old) { return old * -3; },
         {.suffix = ", 0xfffd", .accumulates = true});
}

void vector_arithmetic(const std::string& type) {
  const auto t = [&](const char* pattern) { return with_type(pattern, type); };
  const bool is_signed = type[0] == 'i';
  const variant keeps{.keeps_high_on_gfx9 = true};
  const auto plus = [](W a, W b, W) { return a + b; };
  const auto minus = [](W a, W b, W) { return a - b; };
  const auto multiply_add = [](W a, W b, W c) { return a * b + c; };
  const auto least = [](W a, W b) { return a < b ? a : b; };
  const auto most = [](W a, W b) { return a < b ? b : a; };
  both_forms(t("v_add_% v_add_nc_%"), t("% % %"), plus, {.keeps_high_on_gfx9 = is_signed});
  both_forms(t("v_sub_% v_sub_nc_%"), t("% % %"), minus, {.keeps_high_on_gfx9 = is_signed});
  if (!is_signed) {
    both_forms(t("v_subrev_% v_subrev_nc_%"), t("% % %"), [](W a, W b, W) { return b - a; });
  }
  vector(t("v_min_%"), t("% % %"), least);
  vector(t("v_max_%"), t("% % %"), most);
  vector(t("v_min3_%"), t("% % % %"), [](W a, W b, W c) { return std::min({a, b, c}); }, keeps);
  vector(t("v_max3_%"), t("% % % %"), [](W a, W b, W c) { return std::max({a, b, c}); }, keeps);
  vector(
      t("v_med3_%"), t("% % % %"),
      [](W a, W b, W c) { return a + b + c - std::min({a, b, c}) - std::max({a, b, c}); }, keeps);
  if (bits_of(type) == 16) {
    both_forms(t("v_mad_%"), t("% % % %"), multiply_add, keeps);
    both_forms(t("v_mad_legacy_%"), t("% % % %"), multiply_add);
    both_forms(is_signed ? "v_mad_i32_i16" : "v_mad_u32_u16",
               is_signed ? "i32 i16 i16 i32" : "u32 u16 u16 u32", multiply_add);
    both_forms(t("v_pk_add_%"), t("2x% 2x% 2x%"), plus);
    both_forms(t("v_pk_sub_%"), t("2x% 2x% 2x%"), minus);
    both_forms(t("v_pk_mad_%"), t("2x% 2x% 2x% 2x%"), multiply_add);
    vector(t("v_pk_min_%"), t("2x% 2x% 2x%"), least);
    vector(t("v_pk_max_%"), t("2x% 2x% 2x%"), most);
    return;
  }
  vector(t("v_minmax_%"), t("% % % %"), [=](W a, W b, W c) { return most(least(a, b), c); });
  vector(t("v_maxmin_%"), t("% % % %"), [=](W a, W b, W c) { return least(most(a, b), c); });
  const std::string of_24 = t("_%_") + type[0] + "24";
  const auto product_24 = [=](W a, W b) {
    return field(a, 0, 24, is_signed) * field(b, 0, 24, is_signed);
  };
  both_forms("v_mul" + of_24, t("% % %"), [=](W a, W b, W) { return product_24(a, b); });
  both_forms("v_mad" + of_24, t("% % % %"), [=](W a, W b, W c) { return product_24(a, b) + c; });
  vector("v_mul_hi" + of_24, t("% % %"), [=](W a, W b) { return product_24(a, b) >> 32; });
  vector(t("v_mul_hi_%"), t("% % %"), [](W a, W b) { return a * b >> 32; });
  vector(is_signed ? "v_mad_i64_i32" : "v_mad_u64_u32",
         is_signed ? "i64 i32 i32 i64" : "u64 u32 u32 u64",
         [](W a, W b, W c) { return answer(a * b + c, ((a * b + c) >> 64 & 1) != 0); },
         {.has_flag = true});
}

void carries() {
  const variant carry{.has_flag = true};
  const auto checked = [](W value) { return answer(value, value != limited(value, "u32")); };
  both_forms("v_add_co_u32", "u32 u32 u32", [](W a, W b, W) { return a + b; }, carry);
  both_forms("v_sub_co_u32", "u32 u32 u32", [](W a, W b, W) { return a - b; }, carry);
  both_forms("v_subrev_co_u32", "u32 u32 u32", [](W a, W b, W) { return b - a; }, carry);
  vector(
      "v_addc_co_u32 v_add_co_ci_u32", "u32 u32 u32 bit",
      [=](W a, W b, W c) { return checked(a + b + c); }, carry);
  vector(
      "v_subb_co_u32 v_sub_co_ci_u32", "u32 u32 u32 bit",
      [=](W a, W b, W c) { return checked(a - b - c); }, carry);
  vector(
      "v_subbrev_co_u32 v_subrev_co_ci_u32", "u32 u32 u32 bit",
      [=](W a, W b, W c) { return checked(b - a - c); }, carry);
}

W sum_of_fields(W a, W b, int bits, const std::function<W(W, W)>& term, bool a_is_signed = false,
                bool b_is_signed = false) {
  W sum = 0;
  for (int first = 0; first < 32; first += bits) {
    sum += term(field(a, first, bits, a_is_signed), field(b, first, bits, b_is_signed));
  }
  return sum;
}

void sums_of_fields() {
  const std::string three = "u32 u32 u32 u32";
  const auto apart = [](W a, W b) { return a < b ? b - a : a - b; };
  for (const int bits : {8, 16, 32}) {
    both_forms(concat("v_sad_u", bits), three,
               [=](W a, W b, W c) { return sum_of_fields(a, b, bits, apart) + c; });
  }
  both_forms("v_sad_hi_u8", three,
             [=](W a, W b, W c) { return sum_of_fields(a, b, 8, apart) * 65536 + c; });
  both_forms("v_msad_u8", three, [=](W a, W b, W c) {
    return sum_of_fields(a, b, 8, [=](W x, W y) { return y == 0 ? 0 : apart(x, y); }) + c;
  });
  vector("v_lerp_u8", three, [](W a, W b, W c) {
    W result = 0;
    for (int first = 0; first < 32; first += 8) {
      result +=
          (field(a, first, 8, false) + field(b, first, 8, false) + field(c, first, 1, false)) / 2
          << first;
    }
    return result;
  });

  for (const int bits : {4, 8, 16}) {
    const auto dot = [bits](bool a_is_signed, bool b_is_signed) {
      return [=](W a, W b, W c) {
        return sum_of_fields(a, b, bits, std::multiplies<>(), a_is_signed, b_is_signed) + c;
      };
    };
    const std::string stem = concat("v_dot", 32 / bits);
    // gfx11's assembler takes this name for the "iu" form, with both sources unsigned.
    both_forms(concat(stem, "_i32_i", bits), "i32 u32 u32 i32", dot(true, true),
               {.last_generation = generation::gfx10});
    both_forms(concat(stem, "_u32_u", bits), three, dot(false, false));
    vector(concat(stem, "c_i32_i", bits), "i32 u32 u32 i32", dot(true, true),
           {.accumulates = true});
    for (int signs = 0; signs < 4 && bits < 16; ++signs) {
      both_forms(concat(stem, "_i32_iu", bits), "i32 u32 u32 i32",
                 dot(has_bit(signs, 0), has_bit(signs, 1)),
                 {.suffix = concat("neg_lo:[", signs % 2, ',', signs / 2, ",0]")});
    }
  }
}

void define_all() {
  scalar_arithmetic();
  for (const char* type : {"u16", "i16", "u32", "i32"}) {
    vector_arithmetic(type);
  }
  carries();
  sums_of_fields();
  const std::string three = "u32 u32 u32 u32";
  vector("v_mul_lo_u16", "u16 u16 u16", [](W a, W b) { return a * b; });
  vector("v_pk_mul_lo_u16", "2xu16 2xu16 2xu16", [](W a, W b) { return a * b; });
  vector("v_mul_lo_u32", "u32 u32 u32", [](W a, W b) { return a * b; });
  vector("v_add3_u32", three, [](W a, W b, W c) { return a + b + c; });
  vector("v_xad_u32", three, [](W a, W b, W c) { return (a ^ b) + c; });
  vector("v_add_lshl_u32", three, [](W a, W b, W c) { return (a + b) << c % 32; });
  vector("v_lshl_add_u32", three, [](W a, W b, W c) { return (a << b % 32) + c; });
  vector("v_lshl_add_u64", "u64 u64 u32 u64", [](W a, W b, W c) { return (a << b % 8) + c; });
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
