// Host references for reductions and scans, and an operator that shows any change of order.
#pragma once

#include <warp/detail/attributes.h>

#include <cstdint>
#include <ostream>
#include <vector>

#include "support/random.h"

namespace warp::test {

/// ((0 op 1) op (2 op 3)) op ..., where a value without a neighbour waits for the next round.
template <class T, class Op>
T fold_pairwise(const T* first, int count, const Op& op) {
  std::vector<T> values(first, first + count);
  for (int distance = 1; distance < count; distance *= 2) {
    for (int i = 0; i + distance < count; i += 2 * distance) {
      values[i] = op(values[i], values[i + distance]);
    }
  }
  return values[0];
}

/// The map x -> scale * x + offset. Every scale here is odd, and so is a product of them.
struct affine {
  std::uint32_t scale;
  std::uint32_t offset;

  bool operator==(const affine& other) const {
    return scale == other.scale && offset == other.offset;
  }
};

inline void PrintTo(const affine& map, std::ostream* out) {
  *out << map.scale << " x + " << map.offset;
}

/// Associative, but not commutative.
struct compose {
  WARPSAFE_DETAIL_HOST_DEVICE affine operator()(affine first, affine second) const {
    return {first.scale * second.scale, first.offset * second.scale + second.offset};
  }
};

inline std::vector<affine> random_maps(int count) {
  random_source random(3);
  std::vector<affine> maps(count);
  for (affine& map : maps) {
    map = {random.bits() | 1U, random.bits()};
  }
  return maps;
}

/// Of many magnitudes, so that nearly every order of adding them rounds differently.
template <class Real>
std::vector<Real> ragged_reals(int count) {
  random_source random(4);
  std::vector<Real> values(count);
  for (Real& value : values) {
    value = random.real(-1, 1);
    value *= static_cast<Real>(random.between(1, 1000)) / 7;
  }
  return values;
}

}  // namespace warp::test
