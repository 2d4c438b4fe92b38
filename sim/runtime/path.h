// Where a GPU thread is in its program, learnt without any knowledge of C++.
//
// The compiler calls a hook at the start of each basic block, and lays the blocks out in the order
// of the source. So a new frame is a call, a jump to a lower address is a loop's next turn, and of
// two threads in the same call and turn the one at the lower address is behind. Lanes whose paths
// are equal are together, as under one execution mask.
#pragma once

#include <cstdint>
#include <limits>
#include <tuple>
#include <vector>

namespace warpsafe_sim {

/// A function's frame, as a compiler that keeps frame pointers lays it out.
struct frame_record {
  const frame_record* caller;
  std::uintptr_t return_address;
};

class path {
 public:
  path() { clear(); }
  path(const path& other) : levels_(other.levels_.data(), other.end()), top_(&levels_.back()) {}
  path& operator=(const path&) = delete;

  void clear();

  /// Notes that the function of `frame` starts the block at `address`. True for a loop's next turn.
  bool visit(const frame_record* frame, std::uintptr_t address);

  /// The same for the commonest steps: onwards in one function, or round its innermost loop. Does
  /// nothing and gives false for any other, or once `turns_left` is used up.
  bool try_visit(const frame_record* frame, std::uintptr_t address, unsigned& turns_left) {
    level& top = *top_;
    if (top.frame != frame || top.return_address != frame->return_address) {
      return false;
    }
    if (address > top.block && address <= top.last) {
      top.block = address;
      return true;
    }
    if (address == top.first && top.block == top.last && turns_left > 1) {
      top.block = address;
      ++top.turn;
      --turns_left;
      return true;
    }
    return false;
  }

  /// Whether that block lies outside the function's innermost loop.
  [[nodiscard]] bool leaves_loop(const frame_record* frame, std::uintptr_t address) const {
    const level* const own = level_of(frame);
    return own != nullptr && (address > own->last || address < own->first);
  }

  /// Notes a call of the function of `frame`, which has no hooks of its own.
  void call(const frame_record* frame);

  /// Negative if this thread is behind the other.
  [[nodiscard]] int compare(const path& other) const;

  /// At the start of a turn of the innermost loop, for the turn before.
  void note_route(std::uint64_t taken, bool shares_start) {
    top_->route = top_->route * 1000003 + taken * top_->turn;
    top_->shares_start = top_->shares_start || shares_start;
  }
  /// A hash of those notes, for the loops that the thread is still in.
  [[nodiscard]] std::uint64_t route() const;
  /// Whether it is repeating a loop that starts where the loop around it does.
  [[nodiscard]] bool repeats_from_a_shared_start() const;

  struct progress {
    std::uintptr_t loop;   ///< The outermost one that has gone round since, or 0.
    bool has_come_as_far;  ///< In a later turn of that loop.
  };
  [[nodiscard]] progress since(const path& earlier) const;

  /// The return address of each call, innermost first.
  [[nodiscard]] std::vector<std::uintptr_t> callers() const;

 private:
  static constexpr std::uintptr_t unbounded = std::numeric_limits<std::uintptr_t>::max();

  /// A call, or a loop that has gone round at least once.
  struct level {
    // What orders two threads, most significant first. A loop stands at the end of its last block,
    // behind which are the threads still in their first turn.
    std::uintptr_t outer_block;
    std::uintptr_t within_block;
    std::uint64_t turn;

    const frame_record* frame;
    std::uintptr_t return_address;
    std::uintptr_t first;  ///< A loop's first block; 0 for a call.
    std::uintptr_t last;
    std::uintptr_t block;     ///< The one that the thread is in.
    std::uint64_t route = 0;  ///< A hash of how the thread came through the loop's earlier turns.
    bool shares_start = false;

    [[nodiscard]] auto order() const { return std::tie(outer_block, within_block, turn); }
  };

  level& push();
  [[nodiscard]] const level* end() const { return top_ + 1; }
  /// The innermost level of the call that has this frame, or null if the call is new.
  [[nodiscard]] level* level_of(const frame_record* frame) const {
    level* own = top_;
    while (own != levels_.data() && own->frame != frame && own->frame < frame->caller) {
      --own;
    }
    return own->frame == frame && own->return_address == frame->return_address ? own : nullptr;
  }

  std::vector<level> levels_;
  level* top_ = nullptr;
};

template <class T>
int three_way(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

}  // namespace warpsafe_sim
