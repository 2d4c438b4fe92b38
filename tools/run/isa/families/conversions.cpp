// Conversions between integers and floats of every width, and packing.
#include "run/isa/lanewise.h"

namespace warp::detail::run {
namespace {

template <class To, class From>
constexpr auto convert = [](From a) {
  if constexpr (std::is_integral_v<To> && std::is_integral_v<From>) {
    return saturate<To>(i64{a});
  } else if constexpr (std::is_integral_v<To>) {
    return to_integer<To>(a);
  } else {
    return static_cast<To>(static_cast<computed_as<To>>(a));
  }
};

template <class To, class From>
std::string name_for(const std::string& stem) {
  return of<To>(stem + "%") + of<From>("_%");
}

template <class A, class B>
void both_ways(instruction_set& set) {
  lanewise(set, name_for<A, B>("v_cvt_"), convert<A, B>);
  lanewise(set, name_for<B, A>("v_cvt_"), convert<B, A>);
}

/// Converts two sources, and puts them side by side.
template <class From, class Function>
constexpr auto packing(Function /*stateless*/) {
  return [](From a, From b) { return pair<decltype(Function{}(a))>{Function{}(a), Function{}(b)}; };
}

template <class To, class From>
void packed(instruction_set& set) {
  lanewise(set, name_for<To, From>("v_cvt_pk_"), packing<From>(convert<To, From>));
}

constexpr auto half_toward_zero = [](float a) {
  const half nearest(a);
  return from_bits<half>(nearest.bits - to_bits(std::abs(float{nearest}) > std::abs(a)));
};

/// Maps 0 to 1, or -1 to 1, to the range of an integer type.
template <class To, class From>
constexpr auto normalised = [](From a) {
  const double unit = std::clamp<double>(a, std::is_signed_v<To> ? -1 : 0, 1);
  return to_integer<To>(std::nearbyint(unit * std::numeric_limits<To>::max()));
};

template <class To>
void define_normalised(instruction_set& set) {
  lanewise(set, of<To>("v_cvt_norm_%_f16"), normalised<To, half>);
  lanewise(set, of<To>("v_cvt_pk_norm_%_f16"), packing<half>(normalised<To, half>));
  lanewise(set, of<To>("v_cvt_pk_norm_%_f32"), packing<float>(normalised<To, float>));
}

template <int Byte>
constexpr auto byte_to_float =
    [](u32 a) { return static_cast<float>(static_cast<i32>(a >> 8 * Byte & 0xff)); };

/// `name` is "fp8" or "bf8".
template <class Eight>
void define_eight_bit(instruction_set& set, const std::string& name) {
  lanewise(set, "v_cvt_f32_" + name, [](Eight a) -> float { return a; });
  lanewise(set, "v_cvt_pk_f32_" + name, [](u16 both) {
    const auto parts = from_bits<pair<Eight>>(both);
    return pair<float>{parts.low, parts.high};
  });
  lanewise(set, "v_cvt_pk_" + name + "_f32", packing<float>(convert<Eight, float>),
           {.keeps_high_half = true});

  // Stochastic rounding adds random bits below the last place that is kept, then truncates.
  lanewise(set, "v_cvt_sr_" + name + "_f32", [](float a, u32 random) {
    constexpr int dropped = 23 - Eight::mantissa_bits;
    const double step = std::max(std::ldexp(1.0, std::ilogb(a == 0 ? 1 : a) - Eight::mantissa_bits),
                                 double{from_bits<Eight>(1)});
    const double steps =
        std::floor(std::abs(a) / step + std::ldexp(random >> (32 - dropped), -dropped));
    return Eight(std::isfinite(a) ? std::copysign(static_cast<float>(steps * step), a) : a);
  });
}

}  // namespace

void define_conversions(instruction_set& set) {
  both_ways<half, float>(set);
  both_ways<float, double>(set);
  both_ways<half, i16>(set);
  both_ways<half, u16>(set);
  both_ways<float, i32>(set);
  both_ways<float, u32>(set);
  both_ways<double, i32>(set);
  both_ways<double, u32>(set);
  lanewise(set, "v_cvt_f32_bf16", convert<float, bfloat>, {.ignores_modes = true});
  lanewise(set, "v_cvt_hi_f32_f16", [](pair<half> a) -> float { return a.high; });
  lanewise(set, "v_cvt_i32_i16", convert<i32, i16>);
  lanewise(set, "v_cvt_u32_u16", convert<u32, u16>);
  lanewise(set, "v_cvt_floor_i32_f32", [](float a) { return to_integer<i32>(std::floor(a)); });
  lanewise(set, "v_cvt_nearest_i32_f32",
           [](float a) { return to_integer<i32>(std::floor(a + 0.5)); });
  lanewise(set, "v_cvt_f32_ubyte0", byte_to_float<0>);
  lanewise(set, "v_cvt_f32_ubyte1", byte_to_float<1>);
  lanewise(set, "v_cvt_f32_ubyte2", byte_to_float<2>);
  lanewise(set, "v_cvt_f32_ubyte3", byte_to_float<3>);
  lanewise(set, "v_cvt_off_f32_i4",
           [](u32 a) { return static_cast<float>(static_cast<i32>(a << 28) >> 28) / 16; });

  packed<half, float>(set);
  packed<bfloat, float>(set);
  packed<i16, float>(set);
  packed<u16, float>(set);
  packed<i16, i32>(set);
  packed<u16, u32>(set);
  lanewise(set, "v_cvt_pk_rtz_f16_f32", packing<float>(half_toward_zero));
  lanewise(set, "v_pack_b32_f16", [](half a, half b) { return pair<half>{a, b}; });
  lanewise(set, "v_sat_pk_u8_i16", [](u32 both) {
    const auto parts = from_bits<pair<i16>>(both);
    return pair<u8>{convert<u8, i16>(parts.low), convert<u8, i16>(parts.high)};
  });
  lanewise(set, "v_ashr_pk_i8_i32",
           [](i32 a, i32 b, u32 by) {
             return packing<i32>(convert<i8, i32>)(a >> by % 32, b >> by % 32);
           },
           {.keeps_high_half = true});
  lanewise(set, "v_ashr_pk_u8_i32",
           [](i32 a, i32 b, u32 by) {
             return packing<i32>(convert<u8, i32>)(a >> by % 32, b >> by % 32);
           },
           {.keeps_high_half = true});
  define_normalised<i16>(set);
  define_normalised<u16>(set);

  if (set.device().family->fp8_is_fnuz) {
    define_eight_bit<fp8_fnuz>(set, "fp8");
    define_eight_bit<bf8_fnuz>(set, "bf8");
  } else {
    define_eight_bit<fp8_ocp>(set, "fp8");
    define_eight_bit<bf8_ocp>(set, "bf8");
  }
}

}  // namespace warp::detail::run
