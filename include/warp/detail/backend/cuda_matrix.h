#pragma once

#include <warp/dtype.h>

#include <cstdint>
#include <type_traits>

namespace warp::detail {

/// c (16 x 8, fp32) += a (16 x 16) b (16 x 8), on sm_80 and later.
template <class T>
__device__ void mma_sync(const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1, float& c0,
                         float& c1, float& c2, float& c3) {
#define WARPSAFE_DETAIL_MMA(type)                                            \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                 \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
      : "+f"(c0), "+f"(c1), "+f"(c2), "+f"(c3)                               \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (std::is_same_v<T, fp16>) {  // NOLINT(bugprone-branch-clone): it cannot read asm.
    WARPSAFE_DETAIL_MMA("f16");
  } else {
    WARPSAFE_DETAIL_MMA("bf16");
  }
#undef WARPSAFE_DETAIL_MMA
}

/// The instruction has 8 columns, so it runs once for each of a lane's two lines of `b`.
template <class T, class Operand, class Sums>
__device__ void multiply_in_halves(const Operand& a, const Operand& b, Sums& sums) {
  const std::uint32_t rows[] = {a.words[0][0], a.words[1][0], a.words[0][1], a.words[1][1]};
  auto& c = sums.values;
  mma_sync<T>(rows, b.words[0][0], b.words[0][1], c[0][0], c[0][1], c[1][0], c[1][1]);
  mma_sync<T>(rows, b.words[1][0], b.words[1][1], c[0][2], c[0][3], c[1][2], c[1][3]);
}

}  // namespace warp::detail

/// The body of a row's `issue<T>(a, b, sums)`. NVIDIA has one instruction for both types.
#define WARPSAFE_DETAIL_ISSUE(fp16_instruction, bf16_instruction, bf16_element) \
  multiply_in_halves<T>(a, b, sums)
