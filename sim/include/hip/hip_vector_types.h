// float4 and its kin, with HIP's sizes, alignments and element-wise operators. The operators are
// templates, so that those which a CUDA project wrote for itself are preferred.
#pragma once

#include <type_traits>

template <class T, unsigned Count>
struct HIP_vector_type;

template <class T>
struct HIP_vector_type<T, 1> {
  T x;
};

template <class T>
struct alignas(2 * sizeof(T)) HIP_vector_type<T, 2> {
  T x, y;
  HIP_vector_type() = default;
  constexpr HIP_vector_type(T all) : x(all), y(all) {}
  template <class X, class Y>
  constexpr HIP_vector_type(X a, Y b) : x(a), y(b) {}
};

template <class T>
struct HIP_vector_type<T, 3> {
  T x, y, z;
  HIP_vector_type() = default;
  constexpr HIP_vector_type(T all) : x(all), y(all), z(all) {}
  template <class X, class Y, class Z>
  constexpr HIP_vector_type(X a, Y b, Z c) : x(a), y(b), z(c) {}
};

template <class T>
struct alignas(4 * sizeof(T)) HIP_vector_type<T, 4> {
  T x, y, z, w;
  HIP_vector_type() = default;
  constexpr HIP_vector_type(T all) : x(all), y(all), z(all), w(all) {}
  template <class X, class Y, class Z, class W>
  constexpr HIP_vector_type(X a, Y b, Z c, W d) : x(a), y(b), z(c), w(d) {}
};

namespace warpsafe_sim {

/// Takes no part in deduction, so `vector * 2` and `atomicAdd(&unsigned_count, 1)` compile.
template <class T>
using same = std::enable_if_t<true, T>;

template <class T, unsigned Count, class Combine>
constexpr HIP_vector_type<T, Count> each_element(HIP_vector_type<T, Count> a,
                                                 const HIP_vector_type<T, Count>& b,
                                                 Combine combine) {
  a.x = combine(a.x, b.x);
  if constexpr (Count > 1) {
    a.y = combine(a.y, b.y);
  }
  if constexpr (Count > 2) {
    a.z = combine(a.z, b.z);
  }
  if constexpr (Count > 3) {
    a.w = combine(a.w, b.w);
  }
  return a;
}

}  // namespace warpsafe_sim

// NOLINTBEGIN(bugprone-macro-parentheses)
#define WARPSAFE_SIM_VECTOR HIP_vector_type<T, Count>
#define WARPSAFE_SIM_OPERATOR(sign)                                                               \
  template <class T, unsigned Count>                                                              \
  constexpr WARPSAFE_SIM_VECTOR operator sign(const WARPSAFE_SIM_VECTOR& a,                       \
                                              const warpsafe_sim::same<WARPSAFE_SIM_VECTOR>& b) { \
    return warpsafe_sim::each_element(a, b, [](T x, T y) { return x sign y; });                   \
  }                                                                                               \
  template <class T, unsigned Count>                                                              \
  constexpr WARPSAFE_SIM_VECTOR operator sign(warpsafe_sim::same<T> a,                            \
                                              const WARPSAFE_SIM_VECTOR& b) {                     \
    return WARPSAFE_SIM_VECTOR{a} sign b;                                                         \
  }                                                                                               \
  template <class T, unsigned Count>                                                              \
  constexpr WARPSAFE_SIM_VECTOR& operator sign## =                                                \
      (WARPSAFE_SIM_VECTOR & a, const warpsafe_sim::same<WARPSAFE_SIM_VECTOR>& b) {               \
    return a = a sign b;                                                                          \
  }

#define WARPSAFE_SIM_FAMILY(name, T)               \
  using name##1 = HIP_vector_type<T, 1>;           \
  using name##2 = HIP_vector_type<T, 2>;           \
  using name##3 = HIP_vector_type<T, 3>;           \
  using name##4 = HIP_vector_type<T, 4>;           \
  template <class V = name##1>                     \
  constexpr V make_##name##1(T x) {                \
    return {x};                                    \
  }                                                \
  template <class V = name##2>                     \
  constexpr V make_##name##2(T x, T y) {           \
    return {x, y};                                 \
  }                                                \
  template <class V = name##3>                     \
  constexpr V make_##name##3(T x, T y, T z) {      \
    return {x, y, z};                              \
  }                                                \
  template <class V = name##4>                     \
  constexpr V make_##name##4(T x, T y, T z, T w) { \
    return {x, y, z, w};                           \
  }

// clang-format off
WARPSAFE_SIM_OPERATOR(+)
WARPSAFE_SIM_OPERATOR(-)
WARPSAFE_SIM_OPERATOR(*)
WARPSAFE_SIM_OPERATOR(/)
WARPSAFE_SIM_OPERATOR(%)
WARPSAFE_SIM_OPERATOR(&)
WARPSAFE_SIM_OPERATOR(|)
WARPSAFE_SIM_OPERATOR(^)
WARPSAFE_SIM_OPERATOR(<<)
WARPSAFE_SIM_OPERATOR(>>)

WARPSAFE_SIM_FAMILY(char, signed char)
WARPSAFE_SIM_FAMILY(uchar, unsigned char)
WARPSAFE_SIM_FAMILY(short, short)
WARPSAFE_SIM_FAMILY(ushort, unsigned short)
WARPSAFE_SIM_FAMILY(int, int)
WARPSAFE_SIM_FAMILY(uint, unsigned)
WARPSAFE_SIM_FAMILY(long, long)
WARPSAFE_SIM_FAMILY(ulong, unsigned long)
WARPSAFE_SIM_FAMILY(longlong, long long)
WARPSAFE_SIM_FAMILY(ulonglong, unsigned long long)
WARPSAFE_SIM_FAMILY(float, float)
WARPSAFE_SIM_FAMILY(double, double)

template <class T, unsigned Count>
// clang-format on
constexpr WARPSAFE_SIM_VECTOR operator-(const WARPSAFE_SIM_VECTOR& a) {
  return warpsafe_sim::each_element(a, a, [](T x, T /*same*/) { return -x; });
}

template <class T, unsigned Count>
constexpr bool operator==(const WARPSAFE_SIM_VECTOR& a, const WARPSAFE_SIM_VECTOR& b) {
  bool equal = true;
  warpsafe_sim::each_element(a, b, [&](T x, T y) { return equal = equal && x == y; });
  return equal;
}

template <class T, unsigned Count>
constexpr bool operator!=(const WARPSAFE_SIM_VECTOR& a, const WARPSAFE_SIM_VECTOR& b) {
  return !(a == b);
}

#undef WARPSAFE_SIM_FAMILY
#undef WARPSAFE_SIM_OPERATOR
#undef WARPSAFE_SIM_VECTOR
// NOLINTEND(bugprone-macro-parentheses)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1) noexcept
      : x(along_x), y(along_y), z(along_z) {}
  constexpr dim3(uint3 all) : x(all.x), y(all.y), z(all.z) {}
  constexpr operator uint3() const { return {x, y, z}; }
};
