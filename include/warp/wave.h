#pragma once

#include <warp/group.h>

namespace warp {
namespace detail {
struct wave_maker;
}

/// The calling thread's wave: the group of all its lanes, with a group's operations. Only
/// warp::launch makes one, so `Lanes` is the hardware's width.
template <int Lanes>
class wave : public group<Lanes, Lanes> {
  friend struct detail::wave_maker;

  // NOLINTNEXTLINE(modernize-use-equals-default): in C++17 that would let `wave<32>{}` compile.
  __device__ wave() {}
};

namespace detail {

struct wave_maker {
  template <int Lanes>
  __device__ static wave<Lanes> make() {
    return {};
  }
};

}  // namespace detail
}  // namespace warp
