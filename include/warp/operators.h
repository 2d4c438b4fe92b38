// The operators that reductions and scans have fast paths for. Any other functor works too.
#pragma once

#include <warp/detail/attributes.h>

#include <cmath>
#include <type_traits>

namespace warp {

/// Never fused with the multiplication that made an operand, which would round each lane's own
/// term differently from its partner's and leave the lanes with different sums.
struct plus {
  template <class T>
  WARPSAFE_DETAIL_HOST_DEVICE T operator()(const T& a, const T& b) const {
#ifdef __clang__
#pragma clang fp contract(off)
#endif
    return static_cast<T>(a + b);
  }

#ifdef __CUDA_ARCH__
  __device__ float operator()(float a, float b) const { return __fadd_rn(a, b); }
  __device__ double operator()(double a, double b) const { return __dadd_rn(a, b); }
#endif
};

/// Passes over a NaN, as fmin does. Of two equivalent objects it takes the first.
struct minimum {
  template <class T>
  WARPSAFE_DETAIL_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return b < a ? b : a;
  }
  WARPSAFE_DETAIL_HOST_DEVICE float operator()(float a, float b) const { return fminf(a, b); }
  WARPSAFE_DETAIL_HOST_DEVICE double operator()(double a, double b) const { return fmin(a, b); }
};

/// Passes over a NaN, as fmax does. Of two equivalent objects it takes the first.
struct maximum {
  template <class T>
  WARPSAFE_DETAIL_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return a < b ? b : a;
  }
  WARPSAFE_DETAIL_HOST_DEVICE float operator()(float a, float b) const { return fmaxf(a, b); }
  WARPSAFE_DETAIL_HOST_DEVICE double operator()(double a, double b) const { return fmax(a, b); }
};

struct bit_and {
  template <class T>
  WARPSAFE_DETAIL_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return static_cast<T>(a & b);
  }
};

struct bit_or {
  template <class T>
  WARPSAFE_DETAIL_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return static_cast<T>(a | b);
  }
};

struct bit_xor {
  template <class T>
  WARPSAFE_DETAIL_HOST_DEVICE T operator()(const T& a, const T& b) const {
    return static_cast<T>(a ^ b);
  }
};

/// Promises that op(a, b) is op(b, a), ties included, which saves a reduction its last shuffle.
template <class Op>
class commutative {
 public:
  WARPSAFE_DETAIL_HOST_DEVICE constexpr explicit commutative(Op op) : op_(op) {}

  template <class T>
  WARPSAFE_DETAIL_DEVICE T operator()(const T& a, const T& b) const {
    return op_(a, b);
  }

 private:
  Op op_;
};

namespace detail {

template <class T, class... Choices>
constexpr bool is_one_of = (std::is_same_v<T, Choices> || ...);

/// One of the operators above on numbers: commutative, and harmless on any bits.
template <class Op, class T>
constexpr bool is_built_in =
    std::is_arithmetic_v<T> && is_one_of<Op, plus, minimum, maximum, bit_and, bit_or, bit_xor>;

template <class Op, class T>
constexpr bool commutes = is_built_in<Op, T>;

template <class Op, class T>
constexpr bool commutes<commutative<Op>, T> = true;

}  // namespace detail
}  // namespace warp
