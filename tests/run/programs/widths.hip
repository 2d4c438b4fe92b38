// Programs reduced from public reports of width faults, and correct ones that look like them.
// "// fault" marks the lines at fault.
#include <hip/hip_cooperative_groups.h>

#include <algorithm>
#include <type_traits>

#include "scenario.h"

// NOLINTBEGIN: they are as people write them, faults included.

// A reduction written for 64 lanes only.
namespace assumes_64 {
__global__ void kernel(const int* in, int* out) {
  int sum = in[threadIdx.x];
  for (int d = 32; d > 0; d /= 2) sum += __shfl_xor(sum, d);
  if (threadIdx.x % 64 == 0) out[threadIdx.x / 64] = sum;
}
int run() {
  return run_block(kernel, 128, 2, [](int row) { return 4096 * row + 2016; });
}
}  // namespace assumes_64

// Each group of 32 wants its own leader's value, but the shuffle names no width.
namespace broadcast_without_width {
__global__ void kernel(const int* in, int* out) { out[threadIdx.x] = __shfl(in[threadIdx.x], 0); }
int run() {
  return run_block(kernel, 128, 128, [](int i) { return i / 32 * 32; });
}
}  // namespace broadcast_without_width

// Looks guilty and is right at both widths: nothing may be reported.
namespace deliberate_groups_of_32 {
__global__ void kernel(const int* in, int* out) {
  int sum = in[threadIdx.x];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_xor(sum, d);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = sum;
}
int run() {
  return run_block(kernel, 128, 4, [](int row) { return 1024 * row + 496; });
}
}  // namespace deliberate_groups_of_32

// A ballot kept in 32 bits loses lanes 32 to 63.
namespace narrow_ballot {
__global__ void kernel(const int* in, int* out) {
  unsigned odd = __ballot(in[threadIdx.x] % 2);
  if (threadIdx.x % warpSize == 0) atomicAdd(&out[0], __popc(odd));
}
int run() {
  return run_block(kernel, 128, 1, [](int) { return -1 + 64; });
}
}  // namespace narrow_ballot

// Rows are dealt out by 32 lanes but summed over the whole wave.
namespace rows_share_a_reduction {
__global__ void kernel(const int* in, int* out) {
  int sum = in[threadIdx.x];
  for (int d = warpSize / 2; d > 0; d /= 2) sum += __shfl_xor(sum, d);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = sum;
}
int run() {
  return run_block(kernel, 128, 4, [](int row) { return 1024 * row + 496; });
}
}  // namespace rows_share_a_reduction

// 32 waves a block is 2048 threads at 64 lanes; the limit is 1024.
namespace too_many_threads {
__global__ void kernel(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
int run() {
  return run_block(kernel, 32 * device_lanes(), 1024, [](int i) { return i; });
}
}  // namespace too_many_threads

// The barrier between the two steps is missing. fmaxf drops a NaN, and the largest value is in the
// reader's own wave.
namespace barrier_hidden_by_max {
__global__ void kernel(const int* in, int* out) {
  __shared__ float best[256];
  best[threadIdx.x] = 1000 - in[threadIdx.x];  // fault
  if (threadIdx.x == 0) {
    float all = 0;
    for (int i = 0; i < 256; ++i) all = fmaxf(all, best[i]);  // fault
    out[0] = all;
  }
}
int run() {
  return run_block(kernel, 256, 1, [](int) { return 1000; });
}
}  // namespace barrier_hidden_by_max

// Wrong at 64 lanes: the mask of lower lanes is made by a 32-bit shift, so lanes 32 to 63 take the
// places of lanes 0 to 31.
namespace compaction_shifts_32_bits {
__global__ void kernel(const int* in, int* out) {
  __shared__ int next;
  if (threadIdx.x == 0) next = 0;
  __syncthreads();
  const int lane = threadIdx.x % warpSize;
  for (int first = 0; first < 64; first += warpSize) {
    if (threadIdx.x >= warpSize) break;
    const int value = in[first + lane];
    const unsigned long long kept = __ballot(value % 2);
    const unsigned long long lower = (1u << lane) - 1;  // fault
    if (value % 2) out[next + __popcll(kept & lower)] = value;
    __syncwarp();
    if (lane == 0) next += __popcll(kept);
    __syncwarp();
  }
}
int run() {
  return run_block(kernel, 64, 32, [](int i) { return 2 * i + 1; });
}
}  // namespace compaction_shifts_32_bits

// Refused at 64 lanes: four waves a block make 2^32 threads in x, over HIP's limit for a launch; at
// 32 lanes it is legal.
namespace grid_of_2_to_the_32 {
__global__ void kernel(int* out) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *out = 1;
}
int run() {
  if (device_lanes() == 32) return std::puts("legal, and too long to simulate"), 0;
  int* out;
  if (hipMalloc(&out, sizeof(int))) return 2;
  kernel<<<1 << 24, 4 * device_lanes()>>>(out);  // fault
  if (hipGetLastError() != hipSuccess) return std::puts("launch refused"), 1;
  return std::puts("launched"), 0;
}
}  // namespace grid_of_2_to_the_32

// Wrong at 32 lanes: a two-step block sum takes waves to be 64 wide, so its shuffles stop at the
// real wave and half the row is lost.
namespace softmax_sum_counts_twice {
constexpr int kLanes = 64;  // fault
__device__ int wave_sum(int value) {
  for (int distance = kLanes / 2; distance > 0; distance /= 2)
    value += __shfl_down(value, distance, kLanes);
  return value;
}
__global__ void kernel(const int* in, int* out) {
  __shared__ int slots[32];
  int sum = wave_sum(in[threadIdx.x]);
  if (threadIdx.x % kLanes == 0) slots[threadIdx.x / kLanes] = sum;
  __syncthreads();
  sum = wave_sum(threadIdx.x < blockDim.x / kLanes ? slots[threadIdx.x] : 0);
  if (threadIdx.x == 0) out[0] = sum;
}
int run() {
  return run_block(kernel, 256, 1, [](int) { return 32640; });
}
}  // namespace softmax_sum_counts_twice

// Wrong at 64 lanes: the lane number is cut to 5 bits, so the guard of a wave-wide suffix sum lets
// the top lanes add themselves.
namespace suffix_sum_lane_of_32 {
__global__ void kernel(const int* in, int* out) {
  const int lane = threadIdx.x & 31;  // fault
  int sum = in[threadIdx.x];
  for (int distance = 1; distance < warpSize; distance *= 2) {
    const int above = __shfl_down(sum, distance);
    if (lane + distance < warpSize) sum += above;
  }
  out[threadIdx.x] = sum;
}
int run() {
  const int lanes = device_lanes();
  return run_block(kernel, 128, 128, [=](int i) {
    int sum = 0;
    for (int j = i; j < (i / lanes + 1) * lanes; ++j) sum += j;
    return sum;
  });
}
}  // namespace suffix_sum_lane_of_32

// A block of 64 is one wave on CDNA. At 32 lanes two waves update the total with no atomic.
namespace sum_without_atomic {
__global__ void kernel(const int* in, int* out) {
  __shared__ int total;
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  int sum = in[threadIdx.x];
  for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_xor(sum, distance);
  if (threadIdx.x % warpSize == 0) total += sum;  // fault
  __syncthreads();
  out[0] = total;
}
int run() {
  return run_block(kernel, 64, 1, [](int) { return 2016; });
}
}  // namespace sum_without_atomic

// Wrong at 32 lanes: a cooperative-groups tile of 64 is wider than the wave.
#if HIP_VERSION_MAJOR >= 7  // ROCm 6 refuses to compile it.
namespace tile_of_64 {
namespace cg = cooperative_groups;
__global__ void kernel(const int* in, int* out) {
  auto tile = cg::tiled_partition<64>(cg::this_thread_block());  // fault
  int sum = in[threadIdx.x];
  for (int distance = tile.size() / 2; distance > 0; distance /= 2)
    sum += tile.shfl_xor(sum, distance);
  if (tile.thread_rank() == 0) atomicAdd(&out[0], sum);
}
int run() {
  return run_block(kernel, 128, 1, [](int) { return -1 + 8128; });
}
}  // namespace tile_of_64
#endif

// Eight slots suit 32 lanes. At 64 lanes four of them are never written, and a maximum usually
// hides that.
namespace unwritten_slots {
__global__ void kernel(const int* in, int* out) {
  __shared__ int slots[8];
  int best = in[threadIdx.x];
  for (int distance = warpSize / 2; distance > 0; distance /= 2)
    best = max(best, __shfl_xor(best, distance));
  if (threadIdx.x % warpSize == 0) slots[threadIdx.x / warpSize] = best;
  __syncthreads();
  for (int i = 0; i < 8; ++i) best = max(best, slots[i]);  // fault
  out[threadIdx.x] = best;
}
int run() {
  return run_block(kernel, 256, 256, [](int) { return 255; });
}
}  // namespace unwritten_slots

// `warp` is an ordinary name in users' code.
namespace kernel_named_warp {
__global__ void warp(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x]; }
int run() {
  return run_block(warp, 64, 64, [](int i) { return i; });
}
}  // namespace kernel_named_warp

// A helper that votes and returns a reference, as std::min does, is given two temporaries.
namespace reference_result {
namespace mine {
template <class T>
__device__ const T& min(const T& a, const T& b) {
  return __any(b < a) ? b : a;
}
}  // namespace mine
__global__ void kernel(const int* in, int* out) {
  const int v = in[threadIdx.x];
  out[threadIdx.x] = v >= 0 && std::min(__shfl(v, 1, 16), __shfl(v, 2, 16)) == v / 16 * 16 + 1
                         ? mine::min(v + 7, v + 9)
                         : -1;
}
int run() {
  return run_block(kernel, 64, 64, [](int i) { return i + 7; });
}
}  // namespace reference_result

// decltype of a shared array is the array.
namespace shared_keeps_its_type {
__global__ void kernel(const int*, int* out) {
  __shared__ int tile[48];
  tile[0] = 0;
  out[threadIdx.x] = std::extent<decltype(tile)>::value;
}
int run() {
  return run_block(kernel, 1, 1, [](int) { return 48; });
}
}  // namespace shared_keeps_its_type

// The classic lockstep reduction, with the volatile pointer behind an alias.
namespace volatile_alias {
using shared_ints = volatile int*;
__device__ void fold(shared_ints s, int lane) {
  for (int distance = 16; distance > 0; distance /= 2) s[lane] += s[lane + distance];
}
__global__ void kernel(const int* in, int* out) {
  __shared__ int s[64];
  s[threadIdx.x] = threadIdx.x < 32 ? in[threadIdx.x] : 0;
  __syncthreads();
  if (threadIdx.x < 32) fold(s, threadIdx.x);
  __syncthreads();
  out[threadIdx.x] = s[0];
}
int run() {
  return run_block(kernel, 64, 64, [](int) { return 496; });
}
}  // namespace volatile_alias

// The same through a constructor, in the two arms of a branch.
namespace vote_in_constructor {
struct crowd {
  int size;
  __device__ crowd() : size(__popcll(__activemask())) {}
};
__global__ void kernel(const int* in, int* out) {
  int size = 0;
  for (int turn = 0; turn < 2; ++turn) {
    if (in[threadIdx.x] % 2 == turn) {
      crowd here;
      size = here.size;
    }
  }
  out[threadIdx.x] = size * 2 / warpSize;
}
int run() {
  return run_block(kernel, 64, 64, [](int) { return 1; });
}
}  // namespace vote_in_constructor

// A ballot inside an overloaded operator sees only the lanes that call it.
namespace vote_in_operator {
struct flag {
  int value;
  __device__ int operator!() const { return __popcll(__ballot(value == 0)); }
};
__global__ void kernel(const int* in, int* out) {
  const flag f{0};
  int count = 0;
  for (int turn = 0; turn < 4; ++turn) {
    if (in[threadIdx.x] % 4 == turn) count = !f;
  }
  out[threadIdx.x] = count * 4 / warpSize;
}
int run() {
  return run_block(kernel, 64, 64, [](int) { return 1; });
}
}  // namespace vote_in_operator

// Each wave of a block waits for the one after it, polling with an atomic load.
namespace wave_waits_for_wave {
__global__ void kernel(const int*, int* out) {
  __shared__ int turn;
  const int wave = threadIdx.x / warpSize;
  if (threadIdx.x == 0) turn = blockDim.x / warpSize - 1;
  __syncthreads();
  while (__atomic_load_n(&turn, __ATOMIC_ACQUIRE) > wave) {
  }
  out[threadIdx.x] = 1;
  if (threadIdx.x % warpSize == 0) __atomic_store_n(&turn, wave - 1, __ATOMIC_RELEASE);
}
int run() {
  return run_block(kernel, 256, 256, [](int) { return 1; });
}
}  // namespace wave_waits_for_wave

// NOLINTEND

int main(int count, char** words) {
  return run_scenario(count, words,
                      {{"assumes_64", assumes_64::run},
                       {"broadcast_without_width", broadcast_without_width::run},
                       {"deliberate_groups_of_32", deliberate_groups_of_32::run},
                       {"narrow_ballot", narrow_ballot::run},
                       {"rows_share_a_reduction", rows_share_a_reduction::run},
                       {"too_many_threads", too_many_threads::run},
                       {"barrier_hidden_by_max", barrier_hidden_by_max::run},
                       {"compaction_shifts_32_bits", compaction_shifts_32_bits::run},
                       {"grid_of_2_to_the_32", grid_of_2_to_the_32::run},
                       {"softmax_sum_counts_twice", softmax_sum_counts_twice::run},
                       {"suffix_sum_lane_of_32", suffix_sum_lane_of_32::run},
                       {"sum_without_atomic", sum_without_atomic::run},
#if HIP_VERSION_MAJOR >= 7
                       {"tile_of_64", tile_of_64::run},
#endif

                       {"unwritten_slots", unwritten_slots::run},
                       {"kernel_named_warp", kernel_named_warp::run},
                       {"reference_result", reference_result::run},
                       {"shared_keeps_its_type", shared_keeps_its_type::run},
                       {"volatile_alias", volatile_alias::run},
                       {"vote_in_constructor", vote_in_constructor::run},
                       {"vote_in_operator", vote_in_operator::run},
                       {"wave_waits_for_wave", wave_waits_for_wave::run}});
}
