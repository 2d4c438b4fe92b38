#include "positions.h"

namespace warp::sim::detail {

__thread frame* innermost_frame;

void push_loop(frame* entered) noexcept {
  frame*& innermost = innermost_frame;
  entered->outer = innermost;
  entered->depth = innermost != nullptr ? innermost->depth + 1 : 0;
  innermost = entered;
}

void push_call(frame* entered, const char* file, std::uint32_t number, bool is_counted) noexcept {
  push_loop(entered);
  entered->file = file;
  entered->turn = number;
  if (frame* const caller = entered->outer) {
    const unsigned count = is_counted ? 1 : 0;
    entered->turn |= (std::uint64_t{caller->calls} * 2 + count) << 32;
    caller->calls += count;
  }
}

void pop_frame(const frame* left) noexcept { innermost_frame = left->outer; }

}  // namespace warp::sim::detail
