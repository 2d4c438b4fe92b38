// The blocks that the tensor-core kernel is compiled for. Plain C++ can include this.
#pragma once

namespace warp::detail::tensor_core {

constexpr int mma_columns = 8;
/// A tile is what a warp multiplies at a time: one slice of the inputs, for one band of outputs.
constexpr int tile_chunks = 128;

struct shape {
  /// Those of x that share a pass over the weights.
  int rows;
  /// Small blocks start sooner. Large ones load x for more tiles at once, which many rows need.
  int warps;
  /// As many as the registers hold.
  int blocks_per_unit;
  /// Microseconds of an H100's compute unit, where pairs of chunks share a scale and where not.
  float tile_time;
  float unpaired_tile_time;

  [[nodiscard]] constexpr int band_outputs() const {
    return 2 * (rows < mma_columns ? rows : mma_columns);
  }
  [[nodiscard]] constexpr int slice_chunks() const { return tile_chunks / band_outputs(); }

  /// At most this much shared memory for the tables and the warps' slots.
  [[nodiscard]] constexpr int fixed_bytes() const { return 33 * 1024 + warps * 2560; }
  /// And this much for the sums of each band.
  [[nodiscard]] constexpr int band_bytes() const {
    return warps * rows * band_outputs() * static_cast<int>(sizeof(float));
  }
};

// clang-format off
inline constexpr shape shapes[] = {
    { 1,  4, 4, 0.048F, 0.052F},
    { 2,  4, 4, 0.044F, 0.052F},
    { 2,  8, 2, 0.052F, 0.060F},
    { 4,  8, 2, 0.059F, 0.109F},
    { 4, 16, 1, 0.061F, 0.121F},
    { 8,  4, 4, 0.057F, 0.102F},
    { 8,  8, 2, 0.057F, 0.103F},
    { 8, 16, 1, 0.056F, 0.113F},
    {16,  4, 3, 0.064F, 0.154F},
    {16, 16, 1, 0.066F, 0.204F},
};
// clang-format on

constexpr int shape_count = sizeof shapes / sizeof shapes[0];

}  // namespace warp::detail::tensor_core
