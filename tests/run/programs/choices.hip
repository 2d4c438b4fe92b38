// Faults in which a cross-lane operation only chooses a result, through a branch, a select or an
// address. Each kernel works on rows of 32 threads, and its repair keeps to them. A comment with a
// scenario's name marks the line that its report must give.
#include "scenario.h"

namespace {

constexpr int row_threads = 32;

__device__ int row_start() { return threadIdx.x % warpSize / row_threads * row_threads; }

__device__ unsigned row_votes(bool vote) { return __ballot(vote ? 1 : 0) >> row_start(); }

template <bool Repaired>
__global__ void flag_rows(const int* in, int* out) {
  const bool found = in[threadIdx.x] == 40;
  if (Repaired ? row_votes(found) != 0 : __any(found)) {  // branch
    out[threadIdx.x] = 1;
  }
}

template <bool Repaired>
__global__ void leave_early(const int* in, int* out) {
  const bool done = in[threadIdx.x] < 40;
  if (Repaired ? row_votes(!done) == 0 : __all(done)) {  // exit
    return;
  }
  out[threadIdx.x] = in[threadIdx.x + 1];
}

template <bool Repaired>
__global__ void choose_a_scale(const int* in, int* out) {
  const int value = in[threadIdx.x];
  const bool overflows = Repaired ? row_votes(value == 40) != 0 : __any(value == 40);  // select
  out[threadIdx.x] = overflows ? value / 2 : value * 3;
}

template <bool Repaired>
__global__ void elect_a_leader(const int* in, int* out) {
  if (in[threadIdx.x] % 4 == 3) {
    const int leader = (Repaired ? __ffs(row_votes(true)) : __ffsll(__ballot(1))) - 1;  // leader
    if (static_cast<int>(threadIdx.x) % (Repaired ? row_threads : warpSize) == leader) {
      out[threadIdx.x / row_threads] = in[threadIdx.x];
    }
  }
}

template <bool Repaired>
__global__ void make_uniform(const int* in, int* out) {
  const int row = in[threadIdx.x] / row_threads;
  const int uniform = Repaired ? row : __builtin_amdgcn_readfirstlane(row);  // first_lane
  out[threadIdx.x] = in[uniform * 100];
}

template <bool Repaired>
__global__ void load_at_the_leaders_offset(const int* in, int* out) {
  const int offset = __shfl(in[threadIdx.x] * 2, 0, Repaired ? row_threads : warpSize);  // address
  out[threadIdx.x] = in[offset + threadIdx.x % row_threads];
}

template <bool Repaired>
__global__ void count_rounds(const int* in, int* out) {
  int left = in[threadIdx.x];
  int rounds = 0;
  while (Repaired ? row_votes(left > 0) != 0 : __any(left > 0)) {  // loop
    left -= in[7];
    ++rounds;
  }
  out[threadIdx.x] = rounds;
}

template <bool Repaired>
__global__ void count_the_present(const int* in, int* out) {
  if (in[threadIdx.x] % 2 == 1) {
    out[threadIdx.x] = Repaired ? __popc(row_votes(true)) : __popcll(__ballot(1));  // count
  }
}

// The right shuffle before it must not take the blame.
template <bool Repaired>
__global__ void broadcast_a_sum(const int* in, int* out) {
  int sum = in[threadIdx.x];
  for (int distance = row_threads / 2; distance > 0; distance /= 2) {
    sum += __shfl_down(sum, distance, row_threads);
  }
  out[threadIdx.x] = __shfl(sum, 0, Repaired ? row_threads : warpSize);  // second_shuffle
}

template <void (*Kernel)(const int*, int*)>
int run() {
  run_block(Kernel, 4 * row_threads, 4 * row_threads, [](int) { return 0; });
  return 0;  // There is no reference answer.
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): a template cannot be in parentheses.
#define WITH_REPAIR(name, kernel) \
  {name, run<kernel<false>>}, { "right." name, run<kernel<true>> }
// NOLINTEND(bugprone-macro-parentheses)

int main(int count, char** words) {
  return run_scenario(
      count, words,
      {WITH_REPAIR("branch", flag_rows), WITH_REPAIR("exit", leave_early),
       WITH_REPAIR("select", choose_a_scale), WITH_REPAIR("leader", elect_a_leader),
       WITH_REPAIR("first_lane", make_uniform), WITH_REPAIR("address", load_at_the_leaders_offset),
       WITH_REPAIR("loop", count_rounds), WITH_REPAIR("count", count_the_present),
       WITH_REPAIR("second_shuffle", broadcast_a_sum)});
}
