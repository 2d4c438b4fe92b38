// Which lane holds which element. In all of these, a lane holds the same places of both operands,
// and its sums lie in the rows of `a` that it holds.
#pragma once

#include <warp/detail/attributes.h>

namespace warp::detail {

constexpr int matrix_size = 16;

/// MFMA, and gfx12's WMMA. Each band of 16 lanes has one part of every line and a run of columns:
///
///   lanes      0-15   16-31   32-47   48-63
///   depth      0-3    4-7     8-11    12-15
///   columns    0-3    4-7     8-11    12-15
template <int Lanes>
struct banded_layout {
  static constexpr int lines = 1;
  static constexpr int parts = Lanes / matrix_size;

  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int line(int lane, int /*index*/) {
    return lane % matrix_size;
  }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int part(int lane) { return lane / matrix_size; }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int column(int lane, int index) {
    return part(lane) * (matrix_size / parts) + index;
  }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int holder(int line, int part) {
    return part * matrix_size + line;
  }
};

/// gfx11's WMMA. Both halves of the wave hold whole lines, and take alternate columns.
template <int Lanes>
struct repeated_layout {
  static constexpr int lines = 1;
  static constexpr int parts = 1;

  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int line(int lane, int /*index*/) {
    return lane % matrix_size;
  }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int part(int /*lane*/) { return 0; }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int column(int lane, int index) {
    return index * (Lanes / matrix_size) + lane / matrix_size;
  }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int holder(int line, int /*part*/) { return line; }
};

/// NVIDIA's mma. Quad q, four neighbouring lanes, shares lines q and q + 8. Its lane t has columns
/// 2 t, 2 t + 1, 2 t + 8 and 2 t + 9.
template <int Lanes>
struct quad_layout {
  static constexpr int parts = 4;
  static constexpr int quads = Lanes / parts;
  static constexpr int lines = matrix_size / quads;

  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int line(int lane, int index) {
    return index * quads + lane / parts;
  }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int part(int lane) { return lane % parts; }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int column(int lane, int index) {
    return index / 2 * quads + part(lane) * 2 + index % 2;
  }
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int holder(int line, int part) {
    return line % quads * parts + part;
  }
};

}  // namespace warp::detail
