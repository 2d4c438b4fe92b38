// Choosing a plan takes as long as a small layer's kernel, and a model has few different layers.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>

namespace warp::detail {

/// It never allocates: a call takes the place of whichever earlier one had the same hash.
template <class Plan>
class recent_plans {
 public:
  /// Everything that the plan depends on, and then zeros.
  using key = std::array<std::int64_t, 6>;

  template <class Choose>
  Plan get(const key& call, Choose choose) {
    std::uint64_t hash = 0;
    for (const std::int64_t part : call) {
      hash = (hash + part) * 0x9e3779b97f4a7c15U;  // Fibonacci hashing.
    }
    const std::scoped_lock lock(mutex_);
    slot& found = slots_[hash >> (64 - index_bits)];
    if (!found.is_filled || found.call != call) {
      found = {true, call, choose()};
    }
    return found.plan;
  }

 private:
  static constexpr int index_bits = 8;

  struct slot {
    bool is_filled;
    key call;
    Plan plan;
  };

  std::mutex mutex_;
  slot slots_[1 << index_bits] = {};
};

}  // namespace warp::detail
