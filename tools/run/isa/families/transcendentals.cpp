// The hardware approximates these to about one unit in the last place. The host's library stands
// in.
#include <numbers>

#include "run/isa/lanewise.h"

namespace warp::detail::run {
namespace {

/// The f32 forms have no subnormal numbers, whatever the mode.
template <class T, class Function>
void approximated(instruction_set& set, std::string_view name, Function /*stateless*/) {
  lanewise(set, of<T>(name), [](T a) {
    if constexpr (std::is_same_v<T, float>) {
      return flushed(Function{}(flushed(a)));
    } else {
      return T(Function{}(computed_as<T>{a}));
    }
  });
}

/// The sine of an angle that is given in whole turns, and so is exact at every quarter turn.
double sine_of_turns(double turns) {
  double rest = turns - std::round(turns);
  if (std::abs(rest) > 0.25) {
    rest = std::copysign(0.5, rest) - rest;
  }
  return turns == 0 ? turns : std::sin(2 * std::numbers::pi * rest);
}

template <class T>
void define_for_type(instruction_set& set) {
  using wide = computed_as<T>;
  approximated<T>(set, "v_rcp_%", [](wide a) { return 1 / a; });
  approximated<T>(set, "v_sqrt_%", [](wide a) { return std::sqrt(a); });
  approximated<T>(set, "v_rsq_%",
                  [](wide a) { return static_cast<wide>(1 / std::sqrt(double{a})); });
  if constexpr (width_of<T> < 64) {
    approximated<T>(set, "v_exp_%", [](float a) { return std::exp2(a); });
    approximated<T>(set, "v_log_%", [](float a) { return std::log2(a); });
    lanewise(set, of<T>("v_sin_%"), [](T a) { return T(sine_of_turns(a)); });
    lanewise(set, of<T>("v_cos_%"),
             [](T a) { return T(sine_of_turns(a - std::round(double{a}) + 0.25)); });
  }
}

/// The first 1216 binary places of 2 / pi.
constexpr std::array<u64, 19> two_over_pi{
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

/// 53 places of 2 / pi, for reducing the argument of a sine. A large argument skips those that
/// would only add whole turns.
double trig_preop(double angle, u32 segment) {
  constexpr int stored_places = 1201;
  constexpr int digits = std::numeric_limits<double>::digits;
  const auto exponent = static_cast<int>(bit_field(to_bits(angle), 52, 11));
  const int first = static_cast<int>(segment % 32) * digits + std::max(exponent - 1077, 0);
  u64 places = 0;
  for (int place = first; place < first + digits; ++place) {
    const bool is_set = place < stored_places && has_bit(two_over_pi[place / 64], 63 - place % 64);
    places = places << 1 | to_bits(is_set);
  }
  return std::ldexp(static_cast<double>(places), (exponent >= 1968 ? 128 : 0) - digits - first);
}

}  // namespace

void define_transcendentals(instruction_set& set) {
  define_for_type<half>(set);
  define_for_type<float>(set);
  define_for_type<double>(set);
  lanewise(set, "v_trig_preop_f64",
           [](double angle, u32 segment) { return trig_preop(angle, segment); });
}

}  // namespace warp::detail::run
