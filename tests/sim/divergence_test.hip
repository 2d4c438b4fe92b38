// Which lanes a collective sees. Each kernel is checked against the rule for its control flow.
#include "kernel_test.h"

// NOLINTBEGIN(bugprone-branch-clone, misc-redundant-expression): the places of the calls differ.
// NOLINTBEGIN(readability-*braces*): the translation must cope without them.
namespace warp::test {
namespace {

WARPSAFE_SUITE(Divergence, kernel_test);

constexpr int block = 128;

__device__ int self() { return static_cast<int>(threadIdx.x); }
__device__ word company() { return __activemask(); }
__device__ word company_if(bool wanted) { return wanted ? __activemask() : 0; }

/// Keeps the order of a thread's ballots.
__host__ __device__ constexpr word chain(word earlier, word ballot) {
  return earlier * 31 + ballot;
}
static_assert(chain(1, 2) == 33);

template <class Call>
__device__ constexpr int call_twice(Call call) {
  int sum = 0;
  for (int i = 0; i < 2; ++i) sum += call();
  return sum;
}
static_assert(call_twice([] { return 4; }) == 8, "translated functions stay constexpr");

word everyone(int lanes) { return ~word{0} >> (64 - lanes); }

__global__ void nested_branches(word* out) {
  word seen = 0;
  if (self() % 3 == 0)
    seen = __ballot(1);
  else if (self() % 3 == 1) {
    if (self() % 2 == 0)
      seen = company();
    else
      seen = company();
  }
  out[self()] = chain(seen, company());
}

TEST_P(Divergence, BranchesSplitAndRejoin) {
  expect_each(nested_branches, block, [](int t) {
    const int period = t % 3 == 0 ? 3 : 6;
    const word seen = lanes_where(t, [=](int other) { return other % period == t % period; });
    return chain(t % 3 == 2 ? 0 : seen, everyone(lanes()));
  });
}

__global__ void conditional_in_loop(word* out) {
#pragma unroll
  for (int i = 0; i < 4; ++i)
    if (self() % 4 == i) out[self()] = __ballot(1);
}

__global__ void conditional_in_range_loop(word* out) {
  for (const int i : {3, 1, 0, 2})
    if (self() % 4 == i) out[self()] = company();
}

__global__ void continue_in_while(word* out) {
  int i = 0;
  while (i < 4) {
    if (self() % 4 != i++) continue;
    out[self()] = __ballot(1);
  }
}

__global__ void cases_of_a_switch(word* out) {
  switch (self() % 4) {
    case 0:
      out[self()] = company();
      break;
    case 1: {
      out[self()] = company();
      break;
    }
    default:
      for (int i = 2; i < 4; ++i) out[self()] += company_if(self() % 4 == i);
  }
}

__global__ void arms_of_conditionals(word* out) {
  const int kind = self() % 4;
  // NOLINTBEGIN(readability-avoid-nested-conditional-operator)
  out[self()] = kind == 0   ? __ballot(1)
                : kind == 1 ? __ballot(1)
                : kind == 2 ? company()
                            : company();
  // NOLINTEND(readability-avoid-nested-conditional-operator)
}

__global__ void calls_in_one_statement(word* out) {
  const int kind = self() % 4;
  out[self()] = company_if(kind == 2) + company_if(kind == 0) +
                chain(0, company_if(kind == 3) + company_if(kind == 1));
}

template <class Call>
__device__ void four_times(Call call) {
  int i = 0;
  do call(i);
  while (++i < 4);
}

__global__ void lambda_in_a_helpers_loop(word* out) {
  four_times([=](int i) {
    if (self() % 4 == i) out[self()] = __ballot(1);
  });
}

__device__ word descend(int depth) {  // NOLINT(misc-no-recursion)
  return depth == 0 ? __ballot(1) : descend(depth - 1);
}

__global__ void recursion(word* out) { out[self()] = descend(self() % 4); }

TEST_P(Divergence, LanesMeetOnlyInTheSameTurnAndCall) {
  int number = 0;
  for (const word_kernel kernel :
       {conditional_in_loop, conditional_in_range_loop, continue_in_while, cases_of_a_switch,
        arms_of_conditionals, calls_in_one_statement, lambda_in_a_helpers_loop, recursion}) {
    SCOPED_TRACE(number++);
    expect_each(kernel, block, [](int t) {
      return lanes_where(t, [=](int other) { return other % 4 == t % 4; });
    });
  }
}

__device__ word vote_on(word value) { return __ballot(value != 0 ? 1 : 0); }

__global__ void rejoin_in_an_argument(word* out) {
  out[self()] = vote_on(company_if(self() % 2 == 0) + 1);
}

__global__ void rejoin_after_an_operand(word* out) {
  const auto second = [](word /*first*/, word value) { return value; };
  const auto first = [](word value, word /*second*/) { return value; };
  out[self()] = second(self() % 2 == 0 ? company() : 0, company()) &
                first(__ballot(1), self() % 3 == 0 && __any(1) != 0 ? 1 : 0);
}

__device__ void return_from_a_loop() {
  for (int i = 0;; ++i) {
    if (__popcll(company()) != 0 && i == self() % 5) return;
  }
}

__global__ void rejoin_after_returns(word* out) {
  return_from_a_loop();
  out[self()] = company();
}

__global__ void rejoin_at_a_label(word* out) {
  if (self() % 2 == 0) goto done;
  out[self()] = company();
done:
  out[self()] = company();
}

TEST_P(Divergence, AllLanesRejoin) {
  int number = 0;
  for (const word_kernel kernel :
       {rejoin_in_an_argument, rejoin_after_an_operand, rejoin_after_returns, rejoin_at_a_label}) {
    SCOPED_TRACE(number++);
    expect_each(kernel, block, [](int /*t*/) { return everyone(lanes()); });
  }
}

__global__ void ragged_loops(word* out) {
  word seen = 0;
  for (int outer = 0; outer < 2; ++outer) {
    for (int i = 0; i < 9; ++i) {
      if (i == self() % 5) break;
      seen = chain(seen, __ballot(1));
    }
    seen = chain(seen, __ballot(1));
  }
  out[self()] = seen;
}

TEST_P(Divergence, LanesLeaveALoopOneByOne) {
  expect_each(ragged_loops, block, [](int t) {
    word seen = 0;
    for (int outer = 0; outer < 2; ++outer) {
      for (int i = 0; i < t % 5; ++i)
        seen = chain(seen, lanes_where(t, [=](int other) { return i < other % 5; }));
      seen = chain(seen, everyone(lanes()));
    }
    return seen;
  });
}

__global__ void vote_in_the_condition(word* out) {
  word turns = 0;
  for (int left = self() % 50; __any(left > 0 ? 1 : 0) != 0; --left) ++turns;
  out[self()] = turns;
}

TEST_P(Divergence, AVoteCanControlALoop) {
  expect_each(vote_in_the_condition, 64, [](int t) { return lanes() == 32 && t < 32 ? 31 : 49; });
}

__global__ void early_return(word* out) {
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  if (thread % 7 == 0) return;
  out[thread] = __ballot(1);
}

TEST_P(Divergence, ReturnedAndMissingLanesTakeNoPart) {
  expect_each(early_return, dim3(5, 7, 2), [](int t) {
    return t % 7 == 0 ? 0 : lanes_where(t, [](int other) { return other % 7 != 0 && other < 70; });
  });
}

struct crowd {
  word lanes = __activemask();
  __device__ word operator!() const { return lanes & __ballot(1); }
};

__global__ void constructor_and_operator(word* out) {
  for (int i = 0; i < 4; ++i)
    if (self() % 4 == i) out[self()] = !crowd();
}

__global__ void inside_the_standard_library(word* out) {
  const auto vote = [=](int a, int b) {
    out[self()] = company();
    return a < b;
  };
  for (int i = 0; i < 4; ++i)
    if (self() % 4 == i) static_cast<void>(std::max({i, 2}, vote));
}

__global__ void either_operand_repeats(word* out) {
  word all = company();
  for (int i = 0; (self() % 2 == 0 && i < 4) || i <= 3; ++i) {
    all &= company();
    if (self() % 4 == i) out[self()] = company();
  }
  out[self()] &= all;
}

__global__ void continue_in_an_endless_loop(word* out) {
  for (int i = 0;;) {
    if (i == 4) break;
    if (self() % 4 != i++) continue;
    out[self()] = company();
  }
}

__global__ void a_loop_that_starts_with_a_loop(word* out) {
  for (int i = 0; i < 4; ++i) {
    for (int k = 0; k < self() % 3; ++k) out[self()] |= 0;
    if (self() % 4 == i) out[self()] = company();
  }
}

__global__ void after_the_only_break(word* out) {
  for (int i = 0;; ++i) {
    if (i >= self() % 5) {
      out[self()] = i;
      break;
    }
  }
  const word all = company();
  for (int i = 0; i < 4; ++i)
    if (self() % 4 == i) out[self()] = all & company();
}

TEST_P(Divergence, AnyKindOfCallOrLoopKeepsItsTurns) {
  int number = 0;
  for (const word_kernel kernel :
       {constructor_and_operator, inside_the_standard_library, either_operand_repeats,
        continue_in_an_endless_loop, a_loop_that_starts_with_a_loop, after_the_only_break}) {
    SCOPED_TRACE(number++);
    expect_each(kernel, block, [](int t) {
      return lanes_where(t, [=](int other) { return other % 4 == t % 4; });
    });
  }
}

__device__ const int& smaller_for_anyone(const int& a, const int& b) {
  return __any(b < a ? 1 : 0) != 0 ? b : a;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

__global__ void temporaries(word* out) {
  out[self()] = std::min(__shfl(self(), 1, 16), __shfl(self(), 2, 16)) % 16 == 1
                    ? smaller_for_anyone(self() + 7, self() + 9)
                    : 0;
}

TEST_P(Divergence, TemporariesLiveToTheEndOfTheirStatement) {
  expect_each(temporaries, block, [](int t) { return t + 7; });
}

__global__ void wait_for_the_next_wave(word* out) {
  __shared__ int turn;
  const int wave = self() / warpSize;
  if (self() == 0) turn = block / warpSize - 1;
  __syncthreads();
  while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) > wave) {
  }
  out[self()] = company();
  if (self() % warpSize == 0) __atomic_store_n(&turn, wave - 1, __ATOMIC_RELEASE);
}

TEST_P(Divergence, AnyLoopLetsOtherWavesRun) {
  expect_each(wait_for_the_next_wave, block, [](int /*t*/) { return everyone(lanes()); });
}

}  // namespace
}  // namespace warp::test
// NOLINTEND(readability-*braces*)
// NOLINTEND(bugprone-branch-clone, misc-redundant-expression)
