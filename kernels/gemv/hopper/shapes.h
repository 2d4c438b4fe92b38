// The tiles that the Hopper kernel is compiled for. Plain C++ can include this.
#pragma once

namespace warp::detail::hopper {

/// What one warpgroup, and one of its warps, has of a tile's outputs.
constexpr int group_outputs = 64;
constexpr int warp_outputs = 16;
/// A step is the inputs that share a scale. Blocks divide a row among them in spans of four steps.
constexpr int span_steps = 4;
constexpr int max_cluster_blocks = 8;

struct shape {
  int rows;
  /// The warpgroups that multiply stand side by side, or each take a part of the inputs.
  int output_groups;
  int input_groups;
  int step_inputs;
  /// Steps in one stage of the pipeline.
  int stage_steps;
  int stages;
  /// Microseconds that a step takes on an H100 with every warp at work, in plan.cpp's model.
  float step_time;

  /// The registers of a taller tile cannot hold a step's product beside the sums.
  [[nodiscard]] constexpr bool adds_in_place() const { return rows > 128; }
};

// clang-format off
inline constexpr shape shapes[] = {
    {  8, 1, 2, 64, 4, 4, 0.171F},
    { 16, 1, 2, 64, 4, 4, 0.182F},
    { 16, 2, 2, 64, 4, 3, 0.381F},
    { 16, 4, 1, 64, 4, 3, 0.387F},
    { 32, 1, 2, 64, 4, 3, 0.213F},
    { 32, 2, 2, 64, 2, 4, 0.451F},
    { 64, 1, 2, 64, 2, 4, 0.281F},
    { 64, 2, 1, 64, 2, 5, 0.269F},
    { 96, 1, 2, 64, 2, 3, 0.362F},
    { 96, 2, 1, 64, 2, 5, 0.338F},
    {128, 1, 2, 64, 1, 4, 0.454F},
    {128, 2, 1, 64, 2, 4, 0.406F},
    {192, 2, 1, 64, 2, 3, 0.569F},
    {256, 2, 1, 64, 1, 4, 0.739F},
    { 16, 1, 2, 32, 4, 6, 0.122F},
    { 32, 1, 2, 32, 4, 6, 0.143F},
    { 32, 2, 1, 32, 4, 6, 0.137F},
    { 64, 1, 2, 32, 4, 4, 0.187F},
    { 64, 2, 1, 32, 4, 5, 0.178F},
    {128, 1, 2, 32, 2, 4, 0.290F},
    {128, 2, 1, 32, 4, 4, 0.260F},
    {256, 2, 1, 32, 2, 4, 0.454F},
};
// clang-format on

constexpr int shape_count = sizeof shapes / sizeof shapes[0];

}  // namespace warp::detail::hopper
