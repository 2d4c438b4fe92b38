// Chooses a tile and a grid for a call, from a model of their time.
#pragma once

#include <cstdint>

#include "gemv/hopper/shapes.h"

namespace warp::detail::hopper {

/// How many blocks the device runs at once in clusters of each size. A cluster lies within one
/// group of compute units, so most sizes leave some idle.
struct capacity {
  int blocks[max_cluster_blocks + 1];
};

struct workload {
  std::int64_t rows;
  std::int64_t outputs;
  std::int64_t inputs;
  int step_inputs;
};

struct plan {
  int shape;  ///< Its index in `shapes`.
  /// Whole warps' worth, and fewer than the shape has where that spreads the work more evenly.
  int tile_outputs;
  /// This many blocks divide the inputs of one tile.
  int cluster_blocks;
  int clusters;
  float microseconds;
};

/// The time is infinite if the combination cannot run.
plan plan_with(const workload& work, const capacity& room, int shape, int cluster_blocks);

plan fastest_plan(const workload& work, const capacity& room);

}  // namespace warp::detail::hopper
