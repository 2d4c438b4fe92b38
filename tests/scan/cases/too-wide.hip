#include <hip/hip_runtime.h>

// After the runtime's header, which it needs.
#include <hip/hip_cooperative_groups.h>

namespace cg = cooperative_groups;

__global__ void reaches(int* out) {
  int sum = out[threadIdx.x];
  for (int distance = 32; distance > 0; distance /= 2) sum += __shfl_xor(sum, distance);  // [too-wide] 32 => warpSize / 2
  sum += __shfl(sum, 63);  // [too-wide] 63 => warpSize - 1
  sum += __shfl_down(sum, out[0], 64);  // [too-wide] 64 => warpSize
  const auto tile = cg::tiled_partition(cg::this_thread_block(), 64);  // [too-wide] 64 => 32
  sum += cg::tiled_partition<32>(cg::this_thread_block()).shfl_xor(sum, 1);
  out[threadIdx.x] = sum + tile.thread_rank();
}

__global__ void asks_first(int* out) {
  if (warpSize == 64) out[threadIdx.x] += __shfl_xor(out[threadIdx.x], 32);
}

template <int Lanes>
__global__ void chosen(int* out) { out[threadIdx.x] = __shfl_down(out[threadIdx.x], Lanes / 2, Lanes); }
__global__ void only_for_64(int* out) { out[threadIdx.x] = __shfl(out[threadIdx.x], 63); }

bool is_wide();
void launch(int* out, const hipDeviceProp_t& device) {
  if (is_wide()) {
    chosen<64><<<1, 256>>>(out);
  } else {
    chosen<32><<<1, 256>>>(out);
  }
  if (__builtin_strcmp(device.gcnArchName, "gfx942") == 0) {
    only_for_64<<<1, 256>>>(out);
  }
  if (device.warpSize != 64) return;
  only_for_64<<<1, 256>>>(out);
}
