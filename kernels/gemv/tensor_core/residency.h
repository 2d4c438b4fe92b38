// How many blocks of the tensor-core GEMV stay resident, and with how much shared memory.
#pragma once

#include <warp/detail/attributes.h>
#include <warp/detail/describe_device.h>

#include <algorithm>

namespace warp::detail::tensor_core {

struct residency {
  int blocks;
  int shared_bytes;
};

/// The tiles that a compute unit has room for, in the rounds that all of them take.
inline int places(int tiles, int units, int per_unit) {
  return divide_up(tiles, units * per_unit) * per_unit;
}

/// The registers hold `max_per_unit` blocks, each of which needs `shared_bytes`.
inline residency plan_residency(const device& current, int tiles, int max_per_unit,
                                int shared_bytes, bool is_dependent) {
  const int units = current.compute_units;
  const auto unit_bytes = static_cast<int>(current.shared_memory_per_unit);
  const int fitting =
      unit_bytes / (shared_bytes + static_cast<int>(current.shared_memory_reserved));
  int per_unit = std::clamp(fitting, 1, max_per_unit);

  // More blocks hide more latency, unless they leave much of the last round of tiles empty.
  if (per_unit > 2 && 5 * places(tiles, units, per_unit - 1) < 4 * places(tiles, units, per_unit)) {
    --per_unit;
  }
  const int blocks = std::min(tiles, units * per_unit);

  // A dependent's blocks go wherever room comes free. Unless two fill a unit, some units get three.
  const bool must_spread = is_dependent && blocks <= 2 * units;
  return {blocks, must_spread ? std::max(shared_bytes, unit_bytes / 3) : shared_bytes};
}

}  // namespace warp::detail::tensor_core
