#pragma once

#include <sim/execution.h>

#include <cstdint>

#include "fiber.h"
#include "path.h"

namespace warpsafe_sim {

/// At one position, the earlier state goes first.
enum class state : std::uint8_t { in_loop, at_step, at_collective, at_barrier, finished };

/// Any loop may be polling, so after this many turns it lets the others run.
constexpr unsigned turns_per_pause = 512;

struct gpu_thread {
  gpu_thread(void (*function)(), int number_in_block)
      : stack(function, number_in_block), number(number_in_block) {}

  // As of its last wait.
  state waiting = state::finished;
  request part{};

  path where;
  unsigned turns_left = 0;       ///< Of any loop, until it lets the others run.
  bool has_voted_apart = false;  ///< From some lanes of its wave, in this block.
  fiber stack;
  uint3 index{};
  int number;
};

}  // namespace warpsafe_sim
