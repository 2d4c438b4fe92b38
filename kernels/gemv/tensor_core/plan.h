// Chooses a shape and a grid for a call, from a model of their time.
#pragma once

#include <warp/detail/describe_device.h>

#include <cstdint>

#include "gemv/tensor_core/shapes.h"

namespace warp::detail::tensor_core {

struct workload {
  std::int64_t rows;
  std::int64_t outputs;  ///< In the largest phase.
  std::int64_t chunks;   ///< The most that a row of the weights touches.
  bool is_dependent;
  bool pairs_share_a_scale = true;
  int phases = 1;
  bool x_is_in_packets = true;
};

struct plan {
  int shape;   ///< Its index in `shapes`.
  int blocks;  ///< For each pass of rows and phase. They share the bands as evenly as can be.
  int shared_bytes;
  float microseconds;
};

/// The time is infinite if the device has too little shared memory for the shape.
plan plan_with(const workload& work, const device& current, int shape);

plan fastest_plan(const workload& work, const device& current);

}  // namespace warp::detail::tensor_core
