#pragma once

#include <sim/execution.h>
#include <sim/position.h>

#include <cstdint>

#include "fiber.h"

namespace warp::sim::detail {

/// At one position, the earlier state goes first.
enum class state : std::uint8_t { at_step, at_collective, at_barrier, finished };

struct gpu_thread {
  gpu_thread(void (*function)(), int number_in_block)
      : stack(function, number_in_block), number(number_in_block) {}

  // As of its last wait.
  state waiting = state::finished;
  frame* where = nullptr;
  request part{};

  fiber stack;
  uint3 index{};
  int number;
  unsigned idle_atomics = 0;
};

}  // namespace warp::sim::detail
