#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "run/machine/wave.h"

namespace warp::detail::run {

/// Notices that a block has come back to a state that it was in before, so that it will go round
/// for ever unless someone else changes memory. It keeps one earlier state, at doubling distances.
class repetition_check {
 public:
  /// In slices.
  static constexpr u32 longest_round = 256;

  void restart() {
    slices_ = 0;
    next_snapshot_ = first_snapshot;
    waves_.clear();
  }

  /// Call it after each slice in which the block stored nothing to global memory.
  bool repeats(std::span<const std::unique_ptr<wave>> waves, std::span<const u8> shared) {
    const auto is_same = [](const std::unique_ptr<wave>& now, const kept_wave& then) {
      return now->pc == then.pc && now->state == then.state && now->s == then.s &&
             digest_of(*now) == then.digest;
    };
    if (std::ranges::equal(waves, waves_, is_same) && std::ranges::equal(shared, shared_)) {
      return true;
    }
    if (++slices_ == next_snapshot_) {
      next_snapshot_ *= 2;
      shared_.assign(shared.begin(), shared.end());
      waves_.clear();
      for (const std::unique_ptr<wave>& w : waves) {
        waves_.push_back({.pc = w->pc, .state = w->state, .s = w->s, .digest = digest_of(*w)});
      }
    }
    return false;
  }

  [[nodiscard]] bool has_just_looked() const { return 2 * slices_ == next_snapshot_; }

 private:
  struct kept_wave {
    u64 pc;
    wave_state state;
    std::array<u32, slot::count> s;
    std::size_t digest;
  };

  static std::size_t digest_of(const wave& w) {
    const auto hash = [](const void* bytes, std::size_t size) {
      return std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
    };
    return hash(w.v.data(), sizeof w.v) ^ hash(w.scratch.data(), w.scratch.size());
  }

  static constexpr u64 first_snapshot = longest_round;

  u64 slices_ = 0;
  u64 next_snapshot_ = first_snapshot;
  std::vector<kept_wave> waves_;
  std::vector<u8> shared_;
};

}  // namespace warp::detail::run
