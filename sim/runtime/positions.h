#pragma once

#include <sim/position.h>

namespace warp::sim::detail {

// __thread, because thread_local would check for an initialiser at every use.
extern __thread frame* innermost_frame;

template <class T>
int three_way(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

/// Negative if `a` is behind. The outermost difference decides; failing one, a lane that is still
/// inside a call is behind one that waits in the calling statement.
inline int compare_positions(const frame* a, const frame* b) {
  const auto depth = [](const frame* where) { return where != nullptr ? where->depth + 1 : 0; };
  int order = three_way(depth(b), depth(a));
  while (depth(a) > depth(b)) {
    a = a->outer;
  }
  while (depth(b) > depth(a)) {
    b = b->outer;
  }
  for (; a != nullptr && b != nullptr; a = a->outer, b = b->outer) {
    if (a->turn != b->turn) {
      order = three_way(a->turn, b->turn);
    } else if (a->place != b->place) {
      order = three_way(a->place, b->place);
    }
  }
  return order;
}

}  // namespace warp::sim::detail
