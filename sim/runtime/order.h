#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>

namespace warpsafe_sim {

/// The order in which waves, and the lanes of a wave, take their turns. Seed 0 gives the order of
/// their numbers. Seeds 2n - 1 and 2n give one shuffle and its reverse, so that between them any
/// two threads have run both ways round.
class turn_order {
 public:
  turn_order(std::uint64_t seed, std::uint64_t block)
      : seed_(seed), state_(((seed + 1) / 2 << 32) + block) {}

  void next(std::uint8_t* order, int count) {
    std::iota(order, order + count, 0);
    if (seed_ == 0 || count == 1) {
      return;
    }
    for (int i = count - 1; i > 0; --i) {
      std::swap(order[i], order[below(i + 1)]);
    }
    if (order[0] == 0) {  // It would hide the commonest race: thread 0 writes and all read.
      std::swap(order[0], order[1]);
    }
    if (seed_ % 2 == 0) {
      std::reverse(order, order + count);
    }
  }

 private:
  /// Knuth's MMIX generator. std::shuffle would give each standard library an order of its own.
  std::uint64_t below(std::uint64_t limit) {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return (state_ >> 32) * limit >> 32;
  }

  std::uint64_t seed_;
  std::uint64_t state_;
};

}  // namespace warpsafe_sim
