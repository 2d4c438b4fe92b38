// What one execution mask would do: which lanes go next, and what a collective gives them.
#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <optional>

#include "gpu_thread.h"
#include "reports.h"

namespace warpsafe_sim {

/// The latest vote at one place, of some lanes of a wave.
struct partial_vote {
  std::vector<std::uintptr_t> callers;
  path where;
  std::uint64_t lanes;
};

class wave_state {
 public:
  wave_state(const std::unique_ptr<gpu_thread>* threads, int count)
      : all(~std::uint64_t{0} >> (max_lanes - count)), threads_(threads) {}

  [[nodiscard]] gpu_thread& operator[](int lane) const { return *threads_[lane]; }

  /// The waiting lanes that are furthest behind.
  [[nodiscard]] std::uint64_t hindmost() const;

  /// Carries out the collective at which the `active` lanes wait, and reports its faults.
  void resolve(std::uint64_t active, exchange& result);

  /// Reports a read that was held back in case it was part of a reduction.
  void settle();

  std::uint64_t all;
  std::uint64_t ready = all;
  std::uint64_t waiting = 0;  ///< At a step or a collective.
  std::uint64_t at_barrier = 0;
  std::list<partial_vote> votes;
  bool has_routes = false;

 private:
  void check_masks(std::uint64_t active) const;
  void check_sources(std::uint64_t active);
  [[nodiscard]] finding inactive_read(int lane, const request& part, std::uint64_t active) const;

  struct held_read {
    int lane;
    request part;
  };

  const std::unique_ptr<gpu_thread>* threads_;

  // The latest run of __shfl_down by one set of lanes.
  std::uint64_t tree_lanes_ = 0;
  unsigned tree_distances_ = 0;
  std::optional<held_read> held_;
};

/// As in "0-15, 32".
std::string list_lanes(std::uint64_t lanes);

inline int lowest_lane(std::uint64_t lanes) { return __builtin_ctzll(lanes); }
inline std::uint64_t lane_bit(int lane) { return std::uint64_t{1} << lane; }

}  // namespace warpsafe_sim
