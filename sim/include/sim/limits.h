// The simulated devices' limits, which are those of gfx942 and gfx1100.
#pragma once

namespace warpsafe_sim {

constexpr int min_lanes = 32;
constexpr int max_lanes = 64;
constexpr int max_threads_per_block = 1024;
constexpr int shared_memory_per_block = 65536;
constexpr int max_grid_x = 2147483647;
constexpr int max_grid_y = 65535;
constexpr int max_grid_z = 65535;
constexpr unsigned max_threads_per_dimension = 0xffffffff;

}  // namespace warpsafe_sim
