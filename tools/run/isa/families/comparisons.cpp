// Comparisons, in the scalar and vector units.
#include <functional>

#include "run/isa/lanewise.h"
#include "run/isa/scalar.h"

namespace warp::detail::run {
namespace {

/// Less or greater. Unlike "not equal", it is false for NaN.
struct differs {
  template <class T>
  bool operator()(T a, T b) const {
    return (a < b) | (a > b);
  }
};

struct ordered {
  template <class T>
  bool operator()(T a, T b) const {
    return !std::isunordered(a, b);
  }
};

struct always {
  template <class T>
  bool operator()(T /*a*/, T /*b*/) const {
    return true;
  }
};

template <class T, class Relation, bool Wanted = true>
constexpr auto compare =
    [](T a, T b) { return Relation{}(computed_as<T>{a}, computed_as<T>{b}) == Wanted; };

template <class Define>
void each_order(Define define) {
  define("eq", std::equal_to<>{});
  define("lt", std::less<>{});
  define("le", std::less_equal<>{});
  define("gt", std::greater<>{});
  define("ge", std::greater_equal<>{});
}

template <class T>
void define_vector(instruction_set& set) {
  constexpr bool is_float = type_of<T>().is_float();
  const auto define = [&]<class Relation>(const std::string& name, Relation) {
    lanewise(set, of<T>("v_cmp_" + name + "_%"), compare<T, Relation>);
    if constexpr (is_float) {
      lanewise(set, of<T>("v_cmp_n" + name + "_%"), compare<T, Relation, false>);
    }
  };
  each_order(define);
  define(is_float ? "lg" : "ne", differs{});
  lanewise(set, of<T>("v_cmp_t_%"), compare<T, always>);
  lanewise(set, of<T>("v_cmp_f_%"), compare<T, always, false>);
  if constexpr (is_float) {
    lanewise(set, of<T>("v_cmp_o_%"), compare<T, ordered>);
    lanewise(set, of<T>("v_cmp_u_%"), compare<T, ordered, false>);
  }
}

template <class T>
void define_scalar(instruction_set& set) {
  using constant = std::conditional_t<std::is_signed_v<T>, i16, u16>;
  const auto define = [&]<class Relation>(const std::string& name, Relation) {
    scalar(set, of<T>("s_cmp_" + name + "_%"), compare<T, Relation>);
    scalar(set, of<T>("s_cmpk_" + name + "_%"),
           [](T a, constant b) { return compare<T, Relation>(a, b); });
  };
  each_order(define);
  define("lg", differs{});
}

/// Bits 0 to 9 of `classes` stand for signalling NaN, quiet NaN, then -inf, -normal, -subnormal, -0
/// and their positive counterparts in reverse.
template <class T, class Classes, int MantissaBits>
constexpr auto is_in_class = [](T a, Classes classes) {
  using word = word_for<T>;
  constexpr word sign = word{1} << (width_of<T> - 1);
  constexpr word smallest_normal = word{1} << MantissaBits;
  constexpr word infinity = sign - smallest_normal;
  const word magnitude = to_bits(a) & (sign - 1);
  const u32 rank = to_bits(magnitude != 0) + to_bits(magnitude >= smallest_normal) +
                   to_bits(magnitude == infinity);
  const u32 of_number = choose(fill_if((to_bits(a) & sign) != 0), 5 - rank, 6 + rank);
  const u32 of_nan = to_bits((magnitude & smallest_normal / 2) != 0);
  return (u32{classes} >> choose(fill_if(magnitude > infinity), of_nan, of_number) & 1) != 0;
};

}  // namespace

void define_comparisons(instruction_set& set) {
  define_vector<u16>(set);
  define_vector<i16>(set);
  define_vector<u32>(set);
  define_vector<i32>(set);
  define_vector<u64>(set);
  define_vector<i64>(set);
  define_vector<half>(set);
  define_vector<float>(set);
  define_vector<double>(set);

  constexpr lanewise_rules as_bits{.ignores_modes = true};
  lanewise(set, "v_cmp_class_f16", is_in_class<half, u16, 10>, as_bits);
  lanewise(set, "v_cmp_class_f32", is_in_class<float, u32, 23>, as_bits);
  lanewise(set, "v_cmp_class_f64", is_in_class<double, u32, 52>, as_bits);

  define_scalar<u32>(set);
  define_scalar<i32>(set);
  scalar(set, "s_cmp_eq_u64", compare<u64, std::equal_to<>>);
  scalar(set, "s_cmp_lg_u64", compare<u64, differs>);
}

}  // namespace warp::detail::run
