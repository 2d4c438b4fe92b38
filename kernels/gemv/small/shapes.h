// The shapes that the kernels for small calls are compiled for. Plain C++ can include this.
#pragma once

#include <warp/backend.h>
#include <warp/detail/packet.h>

#include <iterator>

namespace warp::detail::small {

/// Most shapes are chosen only by their times on NVIDIA, and would slow AMD's builds for nothing.
#ifdef WARPSAFE_BACKEND_HIP
constexpr bool has_every_shape = false;
#else
constexpr bool has_every_shape = true;
#endif

constexpr int fine_threads = 256;

struct fine_shape {
  int outputs;
  int rows;
  /// The units that a thread loads at once.
  int depth;
  bool in_packets;

  [[nodiscard]] constexpr int unit(int element_bytes) const {
    return in_packets ? static_cast<int>(sizeof(packet)) / element_bytes : 1;
  }

  /// With fewer, a block's sums would take more shared memory than they are worth.
  [[nodiscard]] constexpr int least_parts() const { return outputs * rows > 32 ? 8 : 4; }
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
    {4, 12, 1, false},
    {4, 16, 1, false},
    {4, 16, 1, true},
};
// clang-format on

/// Matrix cores take the larger calls of 16-bit types, which therefore have only the first shapes.
constexpr int fine_shape_count(int element_bytes) {
  if (element_bytes == sizeof(float)) {
    return std::size(fine_shapes);
  }
  return has_every_shape ? 4 : 0;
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
    {4, 2, true},
    {1, 4, true},
    {2, 4, true},
    {1, 2, false},
    {1, 4, false},
    {2, 2, false},
};
// clang-format on

constexpr int shallow_shape_count = has_every_shape ? std::size(shallow_shapes) : 2;

}  // namespace warp::detail::small
