// Loops in which AMD's compiler chooses a vote's lanes, and their neighbours in which it does not.
#include <hip/hip_cooperative_groups.h>

#include "kernel_test.h"

// NOLINTBEGIN(readability-*braces*, bugprone-inc-dec-in-conditions): as kernels are written.
namespace warp::test::loops {
namespace {

WARPSAFE_SUITE(Loops, kernel_test);

constexpr int block = 128;

__device__ int self() { return static_cast<int>(threadIdx.x); }
__device__ bool is_odd() { return self() % 2 == 1; }
__device__ void vote(word* out) { out[self()] = __activemask(); }

__global__ void vote_then_break(word* out) {
  for (int i = 0; i < 4; ++i) {
    if (self() % 4 == i) {
      vote(out);
      break;
    }
  }
}

__global__ void vote_then_return_from_two_loops(word* out) {
  for (int i = 0; i < 2; ++i)
    for (int k = 0; k < 2; ++k)
      if (self() % 2 == i && k == 1) {
        vote(out);
        return;
      }
}

__global__ void vote_then_set_a_flag(word* out) {
  bool done = false;
  for (int i = 0; !done; ++i) {
    if (self() % 4 == i) {
      vote(out);
      done = true;
    }
  }
}

__global__ void vote_in_the_last_turn(word* out) {
  for (int i = 0; i <= self() % 4; ++i)
    if (i == self() % 4) vote(out);
}

TEST_P(Loops, AVoteOnTheWayOutIsRefused) {
  for (const word_kernel kernel : {vote_then_break, vote_then_return_from_two_loops,
                                   vote_then_set_a_flag, vote_in_the_last_turn}) {
    run(kernel, block);
    expect_report({"[loop-exit]", "loops_test.hip:", "lanes 0, ", "in one turn and lanes 1, "});
  }
}

__global__ void either_operand(word* out) {
  int i = 0;
  do vote(out);
  while ((++i < 3 && is_odd()) || i < 2);
}

__global__ void continue_before_the_exit(word* out) {
  for (int i = 0;;) {
    vote(out);
    if (++i < 3 && is_odd()) continue;
    if (i >= 3) break;
    out[self()] = 0;
  }
}

__global__ void exit_in_a_branch(word* out) {
  int i = 0;
  while (true) {
    vote(out);
    if (++i >= 3 || is_odd()) {
      if (i >= 3) return;
    }
  }
}

__global__ void flag_in_a_branch(word* out) {
  int i = 0;
  for (bool done = false; !done;) {
    vote(out);
    if (++i >= 3 || is_odd()) done = i >= 3;
  }
}

__global__ void two_loops_with_one_start(word* out) {
  int i = 0;
  do {
    do vote(out);
    while (++i < 2 && !is_odd());
  } while (i < 2);
}

__global__ void vote_after_an_inner_loop(word* out) {
  for (int i = 0, left = self() % 2;;) {
    while (left > 0) --left;
    vote(out);
    if (++i == 2) break;
  }
}

__global__ void shuffle_across_routes(word* out) {
  int i = 0;
  do out[self()] = __shfl_xor(i, 1);
  while ((++i < 2 && is_odd()) || i < 2);
}

TEST_P(Loops, LanesThatCameRoundByDifferentRoutesAreRefused) {
  for (const word_kernel kernel :
       {either_operand, continue_before_the_exit, exit_in_a_branch, flag_in_a_branch,
        two_loops_with_one_start, vote_after_an_inner_loop, shuffle_across_routes}) {
    run(kernel, block);
    expect_report({"[loop-route]", "loops_test.hip:", "lanes 0, 2, ", "and lanes 1, 3, "});
  }
}

__global__ void each_exit_is_taken_in_one_turn(word* out) {
  for (int i = 0; i < 4; ++i) {
    if (self() % 2 * 2 == i) {
      if (is_odd()) out[self()] = __activemask();
      if (!is_odd()) vote(out);
      break;
    }
  }
}

__global__ void halves_take_turns(word* out) {
  for (int i = 0; i < 2; ++i) {
    if (self() % 2 == i) vote(out);
    static_cast<void>(__ballot(1));
  }
}

__global__ void shuffle_then_break(word* out) {
  const word alike = is_odd() ? __ballot(1) : __activemask();
  for (int i = 0;; ++i) {
    if (self() % 2 == i) {
      out[self()] = __shfl_xor(alike, 2) & __ballot_sync(alike, 1);
      break;
    }
  }
}

__global__ void one_route_for_each_voter(word* out) {
  int i = 0;
  do {
    out[self()] = is_odd() ? __ballot(1) : __activemask();
  } while ((++i < 3 && is_odd()) || i < 2);
}

__global__ void routes_end_with_their_loop(word* out) {
  for (int outer = 0; outer < 2; ++outer) {
    int i = 0;
    do ++out[self()];
    while ((++i < 3 && is_odd()) || i < 2);
    out[self()] = __ballot(is_odd() ? 1 : 0) ^ (is_odd() ? 0 : __activemask() * 3);
  }
}

TEST_P(Loops, WhatEveryCompilerAgreesOnIsAnswered) {
  int number = 0;
  for (const word_kernel kernel :
       {each_exit_is_taken_in_one_turn, halves_take_turns, shuffle_then_break,
        one_route_for_each_voter, routes_end_with_their_loop}) {
    SCOPED_TRACE(number++);
    expect_each(kernel, block, [](int t) {
      return lanes_where(t, [=](int other) { return other % 2 == t % 2; });
    });
  }
}

__global__ void tiles_leave_one_by_one(word* out) {
  const auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
  for (int i = 0;; ++i) {
    if (self() / 8 == i) {
      out[self()] = tile.ballot(is_odd() ? 1 : 0);
      break;
    }
  }
}

TEST_P(Loops, ATilesVoteDoesNotDependOnOtherTiles) {
  expect_each(tiles_leave_one_by_one, block, [](int /*t*/) { return 0xaa; });
}

template <bool Value>
constexpr bool same = Value;

/// The notes of a route must leave all of this as it is.
template <class... Flags>
constexpr int count_turns(Flags... flags) {
  int turns = 0;
  while (true) {
    const auto is_late = [](int turn) {
      if (turn > 2 || turn < 0) return true;
      return turn == 9;
    };
    if (auto&& count = ++turns) static_cast<void>(count);
    if constexpr (sizeof...(Flags) > 0 && same<true>)
      if (same < sizeof(int) == 4 && sizeof(char) == 1 > &&(flags && ...) && (... || flags))
        if (is_late(static_cast<int&&>(turns))) return turns;
  }
}
static_assert(count_turns(true, true) == 3);

constexpr int enter_in_the_middle(int steps) {
  switch (steps % 2) {
    default:
      do {
        --steps;
        [[fallthrough]];
        case 1:
          --steps;
      } while (steps % 2 == 1 || steps > 0);
  }
  return steps;
}
static_assert(enter_in_the_middle(7) == 0);

}  // namespace
}  // namespace warp::test::loops
// NOLINTEND(readability-*braces*, bugprone-inc-dec-in-conditions)
