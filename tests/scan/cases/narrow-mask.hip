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
