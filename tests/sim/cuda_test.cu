// CUDA's names and 32-bit masks.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_runtime.h>

#include "kernel_test.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(Cuda, kernel_test);

__global__ void sum_each_32(const nv_bfloat16* in, float* out) {
  float sum = __bfloat162float(__ldg(in + threadIdx.x));
  for (int distance = 16; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  if (threadIdx.x % 32 == 0) {
    out[threadIdx.x / 32] = sum;
  }
}

TEST_P(Cuda, AFullMaskOf32BitsIsReportedAt64Lanes) {
  nv_bfloat16* in = nullptr;
  must(cudaMallocManaged(&in, 64 * sizeof *in));
  for (int i = 0; i < 64; ++i) {
    in[i] = __int2bfloat16_rn(i);
  }
  device_array<float> out{std::vector<float>(2)};
  hipLaunchKernelGGL(sum_each_32, 1, 64, 0, nullptr, in, out.data());
  EXPECT_EQ(cudaDeviceSynchronize(), lanes() == 32 ? cudaSuccess : cudaErrorLaunchFailure);
  EXPECT_EQ(cudaGetLastError() == cudaSuccess, lanes() == 32);
  EXPECT_EQ(sim::take_reports().find("lane 32 of wave 0") != std::string::npos, lanes() == 64);
  EXPECT_EQ(out.read(), (std::vector<float>{496, 1520}));
  must(cudaFree(in));
}

__global__ void work_in_tiles(word* out) {
  namespace cg = cooperative_groups;
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
  if (tile.meta_group_rank() % 2 == 0) {
    out[block.thread_rank()] = tile.ballot(tile.thread_rank() < 3 ? 1 : 0) +
                               100 * tile.shfl(block.thread_rank(), 1) + 10 * tile.all(1);
  }
  cg::sync(block);
}

TEST_P(Cuda, TilesAreTheSameAtEitherWidth) {
  expect_each(work_in_tiles, dim3(8, 12),
              [](int t) { return t / 16 % 2 == 0 ? 17 + 100 * (t / 16 * 16 + 1) : 0; });
}

TEST(SimArithmetic, DotProductsOfBytesFollowTheSign) {
  EXPECT_EQ(__dp4a(0xff02, 0x0103, 10), 15);
  EXPECT_EQ(__dp4a(0xff02U, 0x0103U, 10), 271U);
}

}  // namespace
}  // namespace warp::test
