#include <hip/hip_runtime.h>

using wide = unsigned long long;

__device__ unsigned vote(bool yes) { return __ballot(yes); }  // [narrow-mask] unsigned => wide

__global__ void narrowed(int* out) {
  const int lane = threadIdx.x % warpSize;
  const wide odd = __ballot(out[threadIdx.x] % 2);
  out[0] = __popcll(vote(out[1] > 0));
  out[1] = __popc(odd);  // [narrow-mask] __popc => __popcll
  out[2] = __ffs(static_cast<int>(~odd));  // [narrow-mask] __ffs(static_cast<int> => __ffsll(static_cast<wide>
  out[3] = __popcll(odd & ((1U << lane) - 1));  // [narrow-mask] 1U => 1ULL
  out[4] = odd == 0xffffffff;  // [narrow-mask] 0xffffffff => __activemask()
  out[5] = odd == ~0ULL;  // [narrow-mask] ~0ULL => __activemask()
  out[6] = (odd >> (threadIdx.x & 31)) & 1;  // [narrow-mask] 31 => (warpSize - 1)
  const unsigned own = 1ULL << __lane_id();  // [narrow-mask] unsigned => wide
  out[7] = __popcll(odd & own);
  for (int bit = 0; bit < warpSize; ++bit) {
    out[8] += (odd & (1 << bit)) != 0;  // [narrow-mask] 1 << => 1ULL <<
  }
  out[10] = __popcll(odd & ((1U << threadIdx.x) - 1));  // [narrow-mask] 1U << threadIdx.x => 1ULL << lane
  out[11] = __popcll(odd << (31 - lane));  // [narrow-mask] 31 => 63
  out[9] = __any_sync(0xffffffffULL, out[9]);  // [narrow-mask] 0xffffffffULL => __activemask()
}

__global__ void finds_lanes(int* out) {
  const int lane = threadIdx.x & 31;  // 31 => (warpSize - 1)
  wide left = __ballot(out[threadIdx.x] > 0);
  if (lane == __ffsll(left) - 1) out[0] = 1;  // [narrow-mask]
  while (left != 0) {
    const int last = 63 - __clzll(left);
    left &= ~(1U << last);  // [narrow-mask] 1U => 1ULL
  }
  const wide odd = __ballot(out[threadIdx.x] % 2);
  for (int bit = 0; bit < 32; ++bit) out[1] += (odd >> bit) & 1;  // [narrow-mask] 32 => warpSize
  for (int bit = 0; bit < 32; ++bit) out[2] += (odd & (1ULL << bit)) != 0;  // [narrow-mask] 32 => warpSize
}

__global__ void both_halves(unsigned* out) {
  const wide odd = __ballot(out[threadIdx.x] % 2);
  for (int bit = 0; bit < 32; ++bit) out[0] += (odd >> bit) & 1;
  for (int bit = 32; bit < 64; ++bit) out[1] += (odd >> bit) & 1;
  const int first = __ffsll(__ballot(out[threadIdx.x])) - 1;
  if (first < 32) out[2] = 1U << first;
  const wide own = __ballot(out[threadIdx.x]) >> (__lane_id() & 32) & 0xffffffff;
  if (threadIdx.x % 32 == __ffsll(own) - 1) out[3] = 1;
  out[4] = (__ballot(out[threadIdx.x]) | ~__activemask()) == ~0ULL;
}

__global__ void on_purpose(unsigned* out) {
  const int lane = threadIdx.x % warpSize;
  const wide whole = __ballot(out[threadIdx.x]);
  out[0] = static_cast<unsigned>(whole);
  out[1] = static_cast<unsigned>(whole >> 32);
  out[2] = static_cast<unsigned>(__ballot(out[2]) >> (lane & 32));
  out[3] = __ballot(lane < 32 && out[3] != 0);
  out[4] = __ballot(out[4]) & 0xff;
  if (lane < 32) out[5] = 1U << lane;
  if (lane < out[0]) out[6] = 1U << lane;
  if (warpSize == 32) out[7] = __ballot(out[7]);
  out[8] = 1U << (threadIdx.x % 32);
}

__global__ void half_a_wave(unsigned* out) { out[0] = __ballot(out[threadIdx.x]); }
void launch(unsigned* out) { half_a_wave<<<1, 32>>>(out); }
