// Shuffles, votes, atomics and arithmetic, against their definitions in HIP's documentation.
#include <hip/hip_bf16.h>
#include <hip/hip_bfloat16.h>
#include <hip/hip_fp16.h>
#include <warp/dtype.h>

#include <cmath>

#include "kernel_test.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(Intrinsics, kernel_test);

__global__ void shuffle_four_ways(int4* out, int operand, int width) {
  const auto t = static_cast<int>(threadIdx.x);
  out[t] =
      make_int4(__shfl(t, operand, width), static_cast<int>(__shfl_up(1.0 * t, operand, width)),
                static_cast<int>(__shfl_down_sync(~0ULL, word{1} * t, operand, width)),
                static_cast<int>(__shfl_xor(__int2half_rn(t), operand, width)));
}

TEST_P(Intrinsics, ShufflesKeepToTheirGroups) {
  device_array<int4> out{std::vector<int4>(128)};
  for (int width = 1; width <= lanes(); width *= 2) {
    for (int operand = 0; operand < lanes() + 2; ++operand) {
      hipLaunchKernelGGL(shuffle_four_ways, 1, 128, 0, nullptr, out.data(), operand, width);
      const std::vector<int4> found = out.read();
      for (int t = 0; t < 128; ++t) {
        const int rank = t % width;
        const int partner = t % lanes() ^ operand;  // May be in an earlier group, not in a later.
        const bool is_later = partner / width > t % lanes() / width;
        const int4 expected{t - rank + operand % width, rank < operand ? t : t - operand,
                            rank + operand < width ? t + operand : t,
                            is_later ? t : t - t % lanes() + partner};
        ASSERT_TRUE(found[t] == expected) << t << ' ' << operand << ' ' << width;
      }
    }
  }
}

__global__ void match_thirds(word* out) { out[threadIdx.x] = __match_any(threadIdx.x % 3); }

__global__ void vote_and_reduce(word* out) {
  const auto t = static_cast<int>(threadIdx.x);
  int agreed = 0;
  const word lanes = __match_all_sync(__activemask(), t / 32, &agreed);
  out[t] = __popcll(lanes) * agreed + 100 * __all(t < 32 ? 1 : 0) + 200 * __any(t == 40 ? 1 : 0) +
           1000 * __reduce_max_sync(~0ULL, t) + 100000 * __popcll(__lanemask_lt());
}

TEST_P(Intrinsics, VotesCoverTheWave) {
  expect_each(match_thirds, 128,
              [](int t) { return lanes_where(t, [=](int other) { return other % 3 == t % 3; }); });
  expect_each(vote_and_reduce, 64, [](int t) {
    const int narrow = t < 32 ? 31132 : 63232;
    return 100000 * (t % lanes()) + (lanes() == 32 ? narrow : 63200);
  });
}

struct tallies {
  int sum, lowest;
  unsigned wrapped, bits, swapped;
  float real;
  double highest;
};

__global__ void count_atomically(tallies* all) {
  const auto t = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  atomicSub(&all->sum, t);
  atomicMin(&all->lowest, 5 - t);
  atomicInc(&all->wrapped, 999);
  atomicOr(&all->bits, 1U << t % 20);
  atomicAdd(&all->real, 0.5F);
  atomicMax(&all->highest, t);
  for (unsigned seen = 0, assumed = 1; seen != assumed;) {
    assumed = seen;
    seen = atomicCAS(&all->swapped, assumed, assumed + 1);
  }
}

TEST_P(Intrinsics, AtomicsHoldAcrossBlocks) {
  device_array<tallies> all{std::vector<tallies>(1)};
  hipLaunchKernelGGL(count_atomically, 64, 100, 0, nullptr, all.data());
  const tallies found = all.read()[0];
  EXPECT_EQ(found.sum, -6400 * 6399 / 2);
  EXPECT_EQ(found.lowest, 5 - 6399);
  EXPECT_EQ(found.wrapped, 400U);
  EXPECT_EQ(found.bits, 0xfffffU);
  EXPECT_EQ(found.swapped, 6400U);
  EXPECT_EQ(found.real, 3200);
  EXPECT_EQ(found.highest, 6399);
}

TEST(SimArithmetic, IntegersAndConversionsAreDefinedAtTheEdges) {
  EXPECT_EQ(__clz(0), 32);
  EXPECT_EQ(__clzll(1), 63);
  EXPECT_EQ(__ffs(0), 0);
  EXPECT_EQ(__ffsll(word{1} << 40), 41);
  EXPECT_EQ(__brev(0x80000003), 0xc0000001);
  EXPECT_EQ(__fns32(0b101100, 0, 2), 3);
  EXPECT_EQ(__byte_perm(0x33221100, 0x77665544, 0x7014), 0x77001144U);
  EXPECT_EQ(__funnelshift_l(0x80000000, 1, 33), 3U);
  EXPECT_EQ(__mulhi(-1, 1), -1);
  EXPECT_EQ(__mul24(0x1ffffff, 3), -3);
  EXPECT_EQ(__float2int_rn(2.5F), 2);
  EXPECT_EQ(__float2int_rz(1e30F), INT_MAX);
  EXPECT_EQ(__float2uint_rd(-0.5F), 0U);
  EXPECT_EQ(__float2int_rn(NAN), 0);
  EXPECT_TRUE(std::isnan(__saturatef(NAN)));  // As in ROCm, and unlike in CUDA.
  EXPECT_EQ(__saturatef(-2) + __saturatef(3) + __saturatef(0.5F), 1.5F);
  EXPECT_EQ(min(-1, 1U), -1.0);
  EXPECT_EQ(max(5, 1U) / 2, 2.5);  // NOLINT(bugprone-integer-division): ROCm's result is a double.
  EXPECT_EQ(max(NAN, 1.0F), 1);
  EXPECT_EQ(rsqrtf(4), 0.5F);
  EXPECT_EQ(__expf(0), 1);
  EXPECT_TRUE(make_float2(1, 2) * 2 + float2(1, 0) == make_float2(3, 4));
  static_assert(alignof(float4) == 16 && sizeof(float3) == 12 && alignof(__half2) == 4);
}

// <warp/dtype.h> converts by other means. Each value is tried, and each side of each tie.
template <class Simulated, class Own>
void expect_the_same_conversions() {
  for (unsigned bits = 0; bits < 0xffff; ++bits) {
    const auto value_of = [](unsigned pattern) {
      return static_cast<float>(detail::bit_cast<Simulated>(static_cast<std::uint16_t>(pattern)));
    };
    const float value = value_of(bits);
    const auto own = static_cast<float>(detail::bit_cast<Own>(static_cast<std::uint16_t>(bits)));
    ASSERT_TRUE(value == own || (std::isnan(value) && std::isnan(own))) << bits;
    const float tie = value / 2 + value_of(bits + 1) / 2;
    for (const float near : {value, tie, std::nextafter(tie, 0.0F), std::nextafter(tie, 2 * tie)}) {
      if (!std::isnan(near)) {
        ASSERT_EQ(Simulated(near).bits(), detail::bit_cast<std::uint16_t>(Own(near)));
      }
    }
  }
}

TEST(SimArithmetic, NarrowFloatsRoundToNearestEven) {
  expect_the_same_conversions<__half, fp16>();
  expect_the_same_conversions<__hip_bfloat16, bf16>();
  EXPECT_EQ(__half2float(__float2half_rz(1e9F)), 65504);
  // As in ROCm's amd_hip_fp16.h, which ignores these suffixes.
  EXPECT_EQ(__half2int_rn(2.75F), 2);
  EXPECT_EQ(__half2int_rd(-2.75F), -2);
  EXPECT_EQ(__half2float(__int2half_rz(2051)), 2052);
  EXPECT_EQ(__half2float(__hadd(__float2half(2048), __float2half(1))), 2048);
  EXPECT_EQ(__high2float(__hfma2(__floats2half2_rn(1, 2), __float2half2_rn(3), half2(0, 4))), 10);
  EXPECT_EQ(float{hip_bfloat16(256) + hip_bfloat16(1)}, 256);
}

}  // namespace
}  // namespace warp::test
