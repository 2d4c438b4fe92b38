// The shapes that the kernels for small calls are compiled for. Plain C++ can include this.
#pragma once

#include <warp/detail/packet.h>

namespace warp::detail::small {

constexpr int fine_threads = 256;
/// With fewer, a block's sums would take more shared memory than they are worth.
constexpr int least_parts = 4;

struct fine_shape {
  int outputs;
  int rows;
  /// The units that a thread loads at once.
  int depth;
  bool in_packets;

  [[nodiscard]] constexpr int unit(int element_bytes) const {
    return in_packets ? static_cast<int>(sizeof(packet)) / element_bytes : 1;
  }
};

// clang-format off
inline constexpr fine_shape fine_shapes[] = {
    {1,  1, 2, true},
    {2,  4, 2, true},
    {1,  1, 4, false},
    {2,  4, 4, false},
    {1,  1, 4, true},
    {4,  1, 2, true},
    {4,  2, 2, true},
    {4,  4, 2, true},
    {4,  8, 1, true},
    {4,  8, 2, false},
    {4, 16, 1, false},
    {4, 16, 1, true},
};
// clang-format on

/// Matrix cores take the larger calls of 16-bit types, which therefore have only the first shapes.
constexpr int fine_shape_count(int element_bytes) {
  return element_bytes == sizeof(float) ? sizeof fine_shapes / sizeof fine_shapes[0] : 4;
}

constexpr int shallow_waves = 4;

struct shallow_shape {
  int row_tiles;
  /// The chunks that a wave loads at once.
  int depth;
  bool is_aligned;
};

// clang-format off
inline constexpr shallow_shape shallow_shapes[] = {
    {1, 2, true},
    {1, 4, true},
    {2, 4, true},
    {4, 2, true},
    {1, 2, false},
    {1, 4, false},
    {2, 2, false},
    {2, 1, false},
};
// clang-format on

constexpr int shallow_shape_count = sizeof shallow_shapes / sizeof shallow_shapes[0];

}  // namespace warp::detail::small
