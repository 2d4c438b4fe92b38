#pragma once

#include <cstdint>
#include <string_view>

namespace warp {

/// What a binary holds for a target. Only NVIDIA has PTX, which newer cards compile on loading.
enum class target_code : std::uint8_t { machine, ptx, machine_and_ptx };

/// One probed architecture: a row of warp::targets in <warp/config.h>.
struct target {
  const char* name;
  int lanes;
  int max_threads_per_block;
  std::int64_t shared_memory_per_block;
  std::int64_t max_grid_x;
  std::int64_t max_grid_y;
  target_code code;
  const char* evidence;  ///< As in the table that configuring prints.
};

}  // namespace warp
