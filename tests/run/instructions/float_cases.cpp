#include <cmath>
#include <numbers>

#include "arithmetic.h"

namespace warp::test {
namespace {

using R = real;

const target& any_device() {
  static const target device = parse_targets("gfx950").front();
  return device;
}

R rounded(R value, const std::string& type) {
  const number_type format(type, any_device());
  return format.to_real(format.encode(value));
}

R without_subnormals(R value, const std::string& type) {
  const number_type format(type, any_device());
  return std::abs(narrowed(value)) < std::ldexp(1.0L, 1 - format.bias) ? value * 0 : value;
}

R fused(R a, R b, R c) { return sticky_sum(a * b, c); }

R least(R a, R b) {
  if (a == b) {
    return std::signbit(narrowed(a)) ? a : b;
  }
  return std::fmin(narrowed(a), narrowed(b));
}
R most(R a, R b) { return -least(-a, -b); }
R least_or_nan(R a, R b) { return is_nan(a) || is_nan(b) ? NAN : least(a, b); }
R most_or_nan(R a, R b) { return -least_or_nan(-a, -b); }

void extremes(const std::string& type, const std::string& low, const std::string& high,
              const std::string& suffix, R (*min)(R, R), R (*max)(R, R)) {
  const auto name = [&](const std::string& stem) { return concat("v_", stem, suffix, '_', type); };
  const auto t = [&](const char* pattern) { return with_type(pattern, type); };
  const variant keeps{.keeps_high_on_gfx9 = true};
  const auto min2 = [=](R a, R b) { return min(a, b); };
  const auto max2 = [=](R a, R b) { return max(a, b); };
  const auto min3 = [=](R a, R b, R c) { return min(min(a, b), c); };
  const auto max3 = [=](R a, R b, R c) { return max(max(a, b), c); };
  vector(name(low), t("% % %"), min2);
  vector(name(high), t("% % %"), max2);
  if (type == "f64") {
    return;
  }
  scalar(concat("s_", low, suffix, '_', type), t("% % %"), min2);
  vector(name(low + "3"), t("% % % %"), min3, keeps);
  vector(name(high + "3"), t("% % % %"), max3, keeps);
  vector(name(low + high), t("% % % %"), [=](R a, R b, R c) { return max(min(a, b), c); });
  vector(name(high + low), t("% % % %"), [=](R a, R b, R c) { return min(max(a, b), c); });
  if (low == "min") {
    vector(
        name("med3"), t("% % % %"),
        [=](R a, R b, R c) {
          std::array sorted{a, b, c};
          if (is_nan(a) || is_nan(b) || is_nan(c)) {
            return min3(a, b, c);
          }
          std::ranges::sort(sorted, [](R x, R y) {
            return x < y || (x == y && std::signbit(narrowed(x)) && !std::signbit(narrowed(y)));
          });
          return sorted[1];
        },
        keeps);
  }
  if (type == "f16") {
    vector(name("pk_" + low), "2xf16 2xf16 2xf16", min2);
    vector(name("pk_" + high), "2xf16 2xf16 2xf16", max2);
  }
  if (type == "f16" && low == "minimum") {
    vector(name("pk_minimum3"), "2xf16 2xf16 2xf16 2xf16", min3);
    vector(name("pk_maximum3"), "2xf16 2xf16 2xf16 2xf16", max3);
  }
}

void exact_arithmetic(const std::string& type) {
  const auto t = [&](const char* pattern) { return with_type(pattern, type); };
  const auto everywhere = [&](const std::string& stem, int sources, const reference& function,
                              bool has_packed_form, bool keeps_high = false) {
    std::string types;
    std::string pairs;
    for (int index = 0; index <= sources; ++index) {
      types += type + ' ';
      pairs += "2x" + type + ' ';
    }
    vector(concat("v_", stem, '_', type), types, function, {.keeps_high_on_gfx9 = keeps_high});
    if (type != "f64" && sources < 3) {
      scalar(concat("s_", stem, '_', type), types, function);
    }
    if (type != "f64" && has_packed_form) {
      vector(concat("v_pk_", stem, '_', type), pairs, function);
    }
  };
  const auto fma = [](R a, R b, R c) { return fused(a, b, c); };
  everywhere("add", 2, [](R a, R b) { return sticky_sum(a, b); }, true);
  everywhere("mul", 2, [](R a, R b) { return a * b; }, true);
  everywhere("fma", 3, fma, true, true);
  everywhere("floor", 1, [](R a) { return std::floor(narrowed(a)); }, false);
  everywhere("ceil", 1, [](R a) { return std::ceil(narrowed(a)); }, false);
  everywhere("trunc", 1, [](R a) { return std::trunc(narrowed(a)); }, false);
  everywhere("rndne", 1, [](R a) { return std::nearbyint(narrowed(a)); }, false);
  vector(t("v_fmac_%"), t("% % % %"), fma, {.accumulates = true});

  const number_type format(type, any_device());
  const R below_one = format.to_real(format.encode(R{1}) - 1);
  const char* const exponent = type == "f16" ? "i16" : "i32";
  vector(t("v_fract_%"), t("% %"),
         [=](R a) { return std::min<R>(a - std::floor(narrowed(a)), below_one); });
  vector(t("v_ldexp_%"), t("% % ") + exponent, [](R a, whole by) {
    return std::ldexp(narrowed(a), static_cast<int>(std::clamp<whole>(by, -5000, 5000)));
  });
  const auto power = [](R a) {
    return std::isfinite(narrowed(a)) && a != 0 ? static_cast<int>(std::logb(narrowed(a))) + 1 : 0;
  };
  vector(t("v_frexp_mant_%"), t("% %"), [=](R a) { return std::ldexp(narrowed(a), -power(a)); });
  vector(concat("v_frexp_exp_", exponent, '_', type), exponent + t(" %"), power);

  extremes(type, "min", "max", "", least, most);
  extremes(type, "min", "max", "_num", least, most);
  extremes(type, "minimum", "maximum", "", least_or_nan, most_or_nan);
  if (type != "f64") {
    everywhere("sub", 2, [](R a, R b) { return sticky_sum(a, -b); }, false);
    vector(t("v_subrev_%"), t("% % %"), [](R a, R b) { return sticky_sum(b, -a); });
    scalar(t("s_fmac_%"), t("% % % %"), fma, {.accumulates = true});
    const auto unfused = [=](R a, R b, R c) {
      const auto step = [&](R value) { return without_subnormals(rounded(value, type), type); };
      return step(step(step(a) * step(b)) + step(c));
    };
    vector(t("v_mad_%"), t("% % % %"), unfused, {.keeps_high_on_gfx9 = true});
    vector(t("v_mac_%"), t("% % % %"), unfused, {.accumulates = true, .keeps_high_on_gfx9 = true});
  }
}

void approximations(const std::string& type) {
  const auto approximate = [&](const char* stem, long double (*function)(long double),
                               bool flushes = true) {
    const auto flush = [=](R value) {
      return flushes && type == "f32" ? without_subnormals(rounded(value, type), type) : value;
    };
    vector(concat("v_", stem, '_', type), with_type("% %", type),
           [=](R a) { return flush(function(narrowed(flush(a)))); }, {.last_places = 1});
  };
  approximate("rcp", [](long double a) { return 1 / a; });
  approximate("sqrt", [](long double a) { return std::sqrt(a); });
  approximate("rsq", [](long double a) { return 1 / std::sqrt(a); });
  if (type != "f64") {
    static constexpr long double turn = 2 * std::numbers::pi_v<long double>;
    approximate("exp", [](long double a) { return std::pow(2.0L, std::min(a, 5000.0L)); });
    approximate("log",
                [](long double a) { return std::log(a) / std::numbers::ln2_v<long double>; });
    approximate(
        "sin",
        [](long double a) {
          return std::fmod(a, 0.5L) == 0 ? 0 : std::sin(turn * std::fmod(a, 1.0L));
        },
        false);
    approximate(
        "cos",
        [](long double a) {
          return std::abs(std::fmod(a, 0.5L)) == 0.25 ? 0 : std::cos(turn * std::fmod(a, 1.0L));
        },
        false);
    scalar(
        with_type("v_s_sqrt_%", type), with_type("% %", type),
        [=](R a) { return std::sqrt(narrowed(type == "f32" ? without_subnormals(a, type) : a)); },
        {.last_places = 1});
  }
}

/// The compiler's whole sequence must give the correctly rounded quotient.
void division(const std::string& type) {
  const auto r = [&](int first) {
    return type == "f64" ? concat("v[", first, ':', first + 1, ']') : concat('v', first);
  };
  const std::string n = r(2);
  const std::string d = r(4);
  const std::string scaled_d = r(40);
  const std::string scaled_n = r(42);
  const std::string inverse = r(44);
  const std::string error = r(46);
  const std::string q = r(48);
  const auto fma = [&](const std::string& to, const std::string& a, const std::string& b,
                       const std::string& c) {
    return concat("v_fma_", type, ' ', to, ',', a, ',', b, ',', c, ';');
  };
  const std::string refine_inverse =
      fma(error, "-" + scaled_d, inverse, "1.0") + fma(inverse, error, inverse, inverse);
  const std::string remainder = fma(error, "-" + scaled_d, q, scaled_n);
  const std::string text = with_type(
      concat("v_div_scale_% ", scaled_d, ",VCC,", d, ',', d, ',', n, ";v_div_scale_% ", scaled_n,
             ",VCC,", n, ',', d, ',', n, ";v_rcp_% ", inverse, ',', scaled_d, ';', refine_inverse,
             type == "f64" ? refine_inverse : "", "v_mul_% ", q, ',', scaled_n, ',', inverse, ';',
             type == "f32" ? remainder + fma(q, error, inverse, q) : "", remainder, "v_div_fmas_% ",
             q, ',', error, ',', inverse, ',', q, ";v_div_fixup_% ", r(0), ',', q, ',', d, ',', n),
      type);
  const number_type format(type, any_device());
  all_cases().push_back(
      {.text = text,
       .expect =
           [=](state& s, const state& actual) {
             std::copy_n(&actual.v[40], 10, &s.v[40]);
             s.vcc = actual.vcc;
             s.each_active([&](int l) {
               const u64 quotient =
                   format.encode(format.to_real(s.v64(2, l)) / format.to_real(s.v64(4, l)));
               const u64 found = actual.v64(0, l) & format.mask();
               s.set_v64(0, l,
                         (s.v64(0, l) & ~format.mask()) |
                             (format.is_within(quotient, found, 0) ? found : quotient));
             });
           },
       .prepare =
           [=](state& s, noise& random) {
             for (int l = 0; l < s.lanes; ++l) {
               s.set_v64(2, l, format.sample(random));
               s.set_v64(4, l, format.sample(random));
             }
           },
       .trials = 600});
}

/// Three segments of 2 / pi reduce an angle well enough to give its sine, however large it is.
void argument_reduction() {
  all_cases().push_back(
      {.text = "v_trig_preop_f64 v[0:1], v[2:3], 0; v_trig_preop_f64 v[4:5], v[2:3], 1; "
               "v_trig_preop_f64 v[6:7], v[2:3], 2",
       .expect =
           [](state& s, const state& actual) {
             s.each_active([&](int l) {
               const auto value = [&](int first) {
                 return std::bit_cast<double>(actual.v64(first, l));
               };
               const R angle = value(2) >= 0x1p945 ? value(2) * 0x1p-128 : value(2);
               R quarter_turns = 0;
               for (const int first : {0, 4, 6}) {
                 const R part = angle * value(first);
                 quarter_turns += part - 4 * static_cast<R>(static_cast<whole>(part / 4));
               }
               if (std::abs(
                       std::sin(narrowed(quarter_turns) * std::numbers::pi_v<long double> / 2) -
                       std::sin(value(2))) < 1e-14) {
                 for (const int first : {0, 4, 6}) {
                   s.set_v64(first, l, actual.v64(first, l));
                 }
               }
             });
           },
       .prepare =
           [](state& s, noise& random) {
             for (int l = 0; l < s.lanes; ++l) {
               s.set_v64(2, l, (1023 + random() % 1024) << 52 | random() >> 12);
             }
           }});
}

void conversions() {
  const auto same = [](R a) { return a; };
  for (const auto& [a, b] :
       std::initializer_list<std::pair<const char*, const char*>>{{"f16", "f32"},
                                                                  {"f32", "f64"},
                                                                  {"f16", "i16"},
                                                                  {"f16", "u16"},
                                                                  {"f32", "i32"},
                                                                  {"f32", "u32"},
                                                                  {"f64", "i32"},
                                                                  {"f64", "u32"}}) {
    vector(concat("v_cvt_", a, '_', b), concat(a, ' ', b), same);
    vector(concat("v_cvt_", b, '_', a), concat(b, ' ', a), same);
  }
  for (const auto& [to, from] : std::initializer_list<std::pair<const char*, const char*>>{
           {"f32", "bf16"}, {"i32", "i16"}, {"u32", "u16"}, {"f32", "fp8"}, {"f32", "bf8"}}) {
    vector(concat("v_cvt_", to, '_', from), concat(to, ' ', from), same);
  }
  for (const auto& [to, from] :
       std::initializer_list<std::pair<const char*, const char*>>{{"f16", "f32"},
                                                                  {"bf16", "f32"},
                                                                  {"i16", "f32"},
                                                                  {"u16", "f32"},
                                                                  {"i16", "i32"},
                                                                  {"u16", "u32"},
                                                                  {"fp8", "f32"},
                                                                  {"bf8", "f32"}}) {
    vector(concat("v_cvt_pk_", to, '_', from), concat("2x", to, ' ', from, ' ', from), same,
           {.keeps_high_on_gfx9 = true});
  }
  scalar("s_cvt_f32_i32", "f32 i32", same);
  scalar("s_cvt_u32_f32", "u32 f32", same);
  scalar("s_cvt_f16_f32", "f16 f32", same);
  scalar("s_cvt_hi_f32_f16", "f32 2xf16", [](R, R high) { return high; });
  vector("v_cvt_pk_f32_fp8", "2xf32 2xfp8", same);
  vector("v_cvt_pk_f32_bf8", "2xf32 2xbf8", same);
  vector("v_pack_b32_f16", "2xf16 f16 f16", same);
  vector("v_sat_pk_u8_i16", "2xu8 2xi16", same);
  for (const char* type : {"i8", "u8"}) {
    vector(with_type("v_ashr_pk_%_i32", type), with_type("2x% i32 i32 u32", type),
           [](whole a, whole by) { return static_cast<R>(a >> by % 32); },
           {.keeps_high_on_gfx9 = true});
  }
  vector("v_cvt_flr_i32_f32", "i32 f32", [](R a) { return std::floor(narrowed(a)); });
  vector("v_cvt_rpi_i32_f32", "i32 f32", [](R a) { return std::floor(narrowed(a + 0.5)); });
  vector("v_cvt_off_f32_i4", "f32 u32",
         [](whole a) { return static_cast<R>((a + 8) % 16 - 8) / 16; });
  for (int byte = 0; byte < 4; ++byte) {
    vector(concat("v_cvt_f32_ubyte", byte), "f32 u32",
           [=](whole a) { return (a >> 8 * byte) % 256; });
  }
  vector("v_cvt_pkrtz_f16_f32", "2xf16 f32 f32", [](R a) -> R {
    if (!std::isfinite(narrowed(a)) || a == 0) {
      return a;
    }
    const long double step = std::ldexp(1.0L, std::max(std::ilogb(narrowed(a)), -14) - 10);
    return std::clamp(std::trunc(narrowed(a) / step) * step, -65504.0L, 65504.0L);
  });
  for (const char* type : {"i16", "u16"}) {
    const auto normalised = [scale = type[0] == 'i' ? 32767 : 65535](R a) {
      return std::nearbyint(std::clamp(narrowed(a), -1.0L, 1.0L) * scale);
    };
    vector(with_type("v_cvt_norm_%_f16", type), with_type("% f16", type), normalised);
    vector(with_type("v_cvt_pknorm_%_f16", type), with_type("2x% f16 f16", type), normalised);
    vector(with_type("v_cvt_pknorm_%_f32", type), with_type("2x% f32 f32", type), normalised);
  }
  // A value a quarter of the way from 1 to the next goes up only for the top quarter of the seeds.
  for (const std::string type : {"fp8", "bf8"}) {
    add(
        with_type(
            "v_cvt_sr_%_f32 v0, v2, v4 op_sel:[0,0,0,1] | v_cvt_sr_%_f32 v0, v2, v4 byte_sel:2",
            type),
        [=](state& s) {
          const u64 one = number_type(type, *s.device).encode(R{1});
          s.each_active([&](int l) {
            s.v[0][l] = (s.v[0][l] & 0xff00ffff) | (one + (s.v[4][l] >= 0xc0000000 ? 1 : 0)) << 16;
          });
        },
        [=](state& s, noise&) {
          s.v[2].fill(std::bit_cast<u32>(type == "fp8" ? 1 + 0x1p-5F : 1 + 0x1p-4F));
        });
  }
}

void dot_products() {
  // The documents give no order for the sum, so this rounds where the runner does.
  const auto dot2 = [](R a0, R a1, R b0, R b1, R c) {
    return rounded(rounded(rounded(a0 * b0, "f32") + rounded(a1 * b1, "f32"), "f32") + c, "f32");
  };
  for (const char* type : {"f16", "bf16"}) {
    vector(with_type("v_dot2_f32_%", type), with_type("f32 2x% 2x% f32", type), dot2);
    vector(with_type("v_dot2c_f32_%", type), with_type("f32 2x% 2x% f32", type), dot2,
           {.accumulates = true});
    vector(with_type("v_dot2_%_%", type), with_type("% 2x% 2x% %", type), dot2);
  }
  for (const char* a : {"fp8", "bf8"}) {
    for (const char* b : {"fp8", "bf8"}) {
      vector(concat("v_dot4_f32_", a, '_', b), "f32 u32 u32 f32", [=](whole x, whole y, R sum) {
        for (int first = 0; first < 32; first += 8) {
          sum =
              rounded(sum + number_type(a, any_device()).to_real(static_cast<u64>(x >> first)) *
                                number_type(b, any_device()).to_real(static_cast<u64>(y >> first)),
                      "f32");
        }
        return sum;
      });
    }
  }
}

void define_all() {
  for (const char* type : {"f16", "f32", "f64"}) {
    exact_arithmetic(type);
    approximations(type);
  }
  division("f32");
  division("f64");
  vector("v_div_fixup_f16", "f16 f16 f16 f16",
         [](R estimate, R d, R n) {
           const long double quotient = narrowed(rounded(n / d, "f16"));
           return std::isfinite(quotient) && quotient != 0
                      ? std::copysign(narrowed(estimate), quotient)
                      : quotient;
         },
         {.keeps_high_on_gfx9 = true});
  argument_reduction();
  conversions();
  dot_products();

  const auto fma = [](R a, R b, R c) { return fused(a, b, c); };
  vector("v_pk_fmac_f16", "2xf16 2xf16 2xf16 2xf16", fma, {.accumulates = true});
  vector("v_fmaak_f32", "f32 f32 f32", [](R a, R b) { return fused(a, b, 10); },
         {.suffix = ", 0x41200000"});
  vector("v_mul_legacy_f32", "f32 f32 f32", [](R a, R b) { return a == 0 || b == 0 ? 0 : a * b; });
  vector("v_fma_mix_f32", "f32 f16 2xf16 f32", [](R a, R, R b, R c) { return fused(a, b, c); },
         {.suffix = "op_sel:[0,1,0] op_sel_hi:[1,1,0]"});
  vector("v_fma_mixlo_f16", "f16 f32 f32 f16",
         [](R a, R b, R c) { return rounded(fused(a, b, c), "f32"); },
         {.suffix = "op_sel_hi:[0,0,1]", .keeps_high_on_gfx9 = true});
  add("v_fma_mixhi_f16 v0, -1.0, 2.0, 4.0", [](state& s) {
    s.each_active([&](int l) { s.v[0][l] = (s.v[0][l] & 0xffff) | 0x40000000; });
  });

  // Up to gfx11 a signalling NaN wins, and is made quiet.
  add(
      "v_min_f32 v0, 1.0, v2",
      [](state& s) {
        s.each_active(
            [&](int l) { s.v[0][l] = s.is(generation::gfx12) ? 0x3f800000 : 0x7fc00001; });
      },
      [](state& s, noise&) { s.v[2].fill(0x7f800001); });
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
