// Compiled to assembly for one simulated target, whose limits are constants of the simulator.
#include <sim/limits.h>

#define WARPSAFE_EMIT(fact, value) asm volatile("# warpsafe " #fact "=%0" : : "i"(value))

extern "C" void probe() {
  asm volatile("# warpsafe pass=sim");
  WARPSAFE_EMIT(max_threads_per_block, warpsafe_sim::max_threads_per_block);
  WARPSAFE_EMIT(shared_memory_per_block, warpsafe_sim::shared_memory_per_block);
  WARPSAFE_EMIT(max_grid_x, warpsafe_sim::max_grid_x);
  WARPSAFE_EMIT(max_grid_y, warpsafe_sim::max_grid_y);
}
