// The tiles that the Hopper kernel is compiled for. Plain C++ can include this.
#pragma once

namespace warp::detail::hopper {

/// What one warpgroup, and one of its warps, has of a tile's outputs.
constexpr int group_outputs = 64;
constexpr int warp_outputs = 16;
/// A step is the inputs that share a scale. Blocks divide a row among them in spans of four steps.
constexpr int span_steps = 4;

struct shape {
  int rows;
  /// The warpgroups that multiply stand side by side, or each take a part of the inputs.
  int output_groups;
  int input_groups;
  int step_inputs;
  /// Steps in one stage of the pipeline.
  int stage_steps;
  int stages;
  /// Microseconds that a step took on an H100, with every warp at work.
  float step_time;
};

// clang-format off
inline constexpr shape shapes[] = {
    {  8, 1, 2, 64, 4, 4, 0.150F},
    { 16, 1, 2, 64, 4, 4, 0.172F},
    { 16, 2, 2, 64, 4, 3, 0.342F},
    { 16, 4, 1, 64, 4, 3, 0.335F},
    { 32, 1, 2, 64, 4, 3, 0.204F},
    { 32, 2, 2, 64, 2, 4, 0.391F},
    { 64, 1, 2, 64, 2, 4, 0.284F},
    { 64, 2, 1, 64, 2, 5, 0.271F},
    { 96, 1, 2, 64, 2, 3, 0.365F},
    { 96, 2, 1, 64, 2, 5, 0.344F},
    {128, 1, 2, 64, 1, 4, 0.470F},
    {128, 2, 1, 64, 2, 4, 0.410F},
    { 32, 2, 1, 32, 4, 6, 0.127F},
    {128, 2, 1, 32, 4, 4, 0.271F},
};
// clang-format on

constexpr int shape_count = sizeof shapes / sizeof shapes[0];

}  // namespace warp::detail::hopper
