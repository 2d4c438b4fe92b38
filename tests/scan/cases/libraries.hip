#include <hip/hip_runtime.h>
#include <hipcub/warp/warp_reduce.hpp>
#include <hipcub/warp/warp_scan.hpp>
#include <rocprim/warp/warp_scan.hpp>

__global__ void hipcub_default(float* out) {
  using reduce = hipcub::WarpReduce<float>;  // <float> => <float, 32>
  __shared__ reduce::TempStorage storage[4];
  const float sum = reduce(storage[threadIdx.x / 32]).Sum(out[threadIdx.x]);
  if (threadIdx.x % 32 == 0) out[threadIdx.x / 32] = sum;  // [lane-arithmetic]
}

__global__ void rocprim_groups_of_32(int* out) {
  using scan = rocprim::warp_scan<int, 32>;
  __shared__ scan::storage_type storage[8];
  int prefix = 0;
  scan().inclusive_scan(out[threadIdx.x], prefix, storage[threadIdx.x / 32]);  // [lane-arithmetic]
  if (rocprim::lane_id() == 0) atomicAdd(out, prefix);  // rocprim::lane_id() => threadIdx.x % 32
}

__global__ void storage_for_32(int* out) {
  using scan = hipcub::WarpScan<int>;  // <int> => <int, 32>
  __shared__ scan::TempStorage storage[4];
  scan own(storage[threadIdx.x / 32]);  // [lane-arithmetic]
  int prefix = out[threadIdx.x];
  own.InclusiveSum(prefix, prefix);
  out[threadIdx.x] = prefix;
}
