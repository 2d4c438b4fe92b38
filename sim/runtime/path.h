// Where a GPU thread is in its program, learnt without any knowledge of C++.
//
// The compiler calls a hook at the start of each basic block, and lays the blocks out in the order
// of the source. So a new frame is a call, a jump to a lower address is a loop's next turn, and of
// two threads in the same call and turn the one at the lower address is behind. Lanes whose paths
// are equal are together, as under one execution mask.
#pragma once

#include <cstdint>
#include <limits>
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

  /// Notes a call of the function of `frame`, which has no hooks of its own.
  void call(const frame_record* frame);

  /// Negative if this thread is behind the other.
  [[nodiscard]] int compare(const path& other) const;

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
    std::uintptr_t block;  ///< The one that the thread is in.
  };

  level& push();

  std::vector<level> levels_;
  level* top_ = nullptr;
};

template <class T>
int three_way(T a, T b) {
  return static_cast<int>(a > b) - static_cast<int>(a < b);
}

}  // namespace warpsafe_sim
