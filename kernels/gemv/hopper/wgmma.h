// Hopper's asynchronous matrix product: d (64 x N, fp32) += a (64 x 16, registers) b (16 x N,
// shared).
#pragma once

#include <warp/detail/packet.h>
#include <warp/dtype.h>

#include <cstdint>
#include <type_traits>

namespace warp::detail::ptx {

constexpr int wgmma_rows = 64;
constexpr int wgmma_depth = 16;

/// Each column of b is a line of this many bytes, as the copy engine's widest swizzle leaves it.
constexpr int swizzled_line_bytes = 128;
constexpr int swizzle_period_bytes = 8 * swizzled_line_bytes;

/// PTX ISA, "Matrix Descriptor Format". Addresses and strides count in packets.
__device__ inline std::uint64_t describe_lines(std::uint32_t address) {
  constexpr std::uint64_t stride_of_8_lines = swizzle_period_bytes / sizeof(packet);
  constexpr std::uint64_t widest_swizzle = 1;
  return widest_swizzle << 62 | stride_of_8_lines << 32 | address % (1 << 18) / sizeof(packet);
}

// asm wants every operand spelt out: d's registers by number, and by name.
#define WARPSAFE_DETAIL_NUMBERS_8 "%0,%1,%2,%3"
#define WARPSAFE_DETAIL_NUMBERS_16 WARPSAFE_DETAIL_NUMBERS_8 ",%4,%5,%6,%7"
#define WARPSAFE_DETAIL_NUMBERS_32 WARPSAFE_DETAIL_NUMBERS_16 ",%8,%9,%10,%11,%12,%13,%14,%15"
#define WARPSAFE_DETAIL_NUMBERS_64 \
  WARPSAFE_DETAIL_NUMBERS_32 ",%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31"
#define WARPSAFE_DETAIL_NUMBERS_96 \
  WARPSAFE_DETAIL_NUMBERS_64 ",%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47"
#define WARPSAFE_DETAIL_NUMBERS_128 \
  WARPSAFE_DETAIL_NUMBERS_96 ",%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
#define WARPSAFE_DETAIL_NUMBERS_192                                  \
  WARPSAFE_DETAIL_NUMBERS_128                                        \
  ",%64,%65,%66,%67,%68,%69,%70,%71,%72,%73,%74,%75,%76,%77,%78,%79" \
  ",%80,%81,%82,%83,%84,%85,%86,%87,%88,%89,%90,%91,%92,%93,%94,%95"
#define WARPSAFE_DETAIL_NUMBERS_256                                              \
  WARPSAFE_DETAIL_NUMBERS_192                                                    \
  ",%96,%97,%98,%99,%100,%101,%102,%103,%104,%105,%106,%107,%108,%109,%110,%111" \
  ",%112,%113,%114,%115,%116,%117,%118,%119,%120,%121,%122,%123,%124,%125,%126,%127"
#define WARPSAFE_DETAIL_SUMS_8(d) "+f"((d)[0]), "+f"((d)[1]), "+f"((d)[2]), "+f"((d)[3])
#define WARPSAFE_DETAIL_SUMS_16(d) WARPSAFE_DETAIL_SUMS_8(d), WARPSAFE_DETAIL_SUMS_8((d) + 4)
#define WARPSAFE_DETAIL_SUMS_32(d) WARPSAFE_DETAIL_SUMS_16(d), WARPSAFE_DETAIL_SUMS_16((d) + 8)
#define WARPSAFE_DETAIL_SUMS_64(d) WARPSAFE_DETAIL_SUMS_32(d), WARPSAFE_DETAIL_SUMS_32((d) + 16)
#define WARPSAFE_DETAIL_SUMS_96(d) WARPSAFE_DETAIL_SUMS_64(d), WARPSAFE_DETAIL_SUMS_32((d) + 32)
#define WARPSAFE_DETAIL_SUMS_128(d) WARPSAFE_DETAIL_SUMS_64(d), WARPSAFE_DETAIL_SUMS_64((d) + 32)
#define WARPSAFE_DETAIL_SUMS_192(d) WARPSAFE_DETAIL_SUMS_128(d), WARPSAFE_DETAIL_SUMS_64((d) + 64)
#define WARPSAFE_DETAIL_SUMS_256(d) WARPSAFE_DETAIL_SUMS_128(d), WARPSAFE_DETAIL_SUMS_128((d) + 64)

#define WARPSAFE_DETAIL_WGMMA_OF(type, n, inputs)                                            \
  asm volatile("wgmma.mma_async.sync.aligned.m64n" #n "k16.f32." type "." type               \
               " {" WARPSAFE_DETAIL_NUMBERS_##n "}, " inputs ", 1, 1, 0;"                    \
               : WARPSAFE_DETAIL_SUMS_##n(d)                                                 \
               : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "l"(b), \
                 "n"(int{Adds}))

/// Starts the product. Without `Adds`, it overwrites d.
#define WARPSAFE_DETAIL_WGMMA(n, inputs)                                                 \
  template <class T, bool Adds>                                                          \
  __device__ void start_product(const packet& a, std::uint64_t b, float (&d)[(n) / 2]) { \
    if constexpr (std::is_same_v<T, fp16>) {                                             \
      WARPSAFE_DETAIL_WGMMA_OF("f16", n, inputs);                                        \
    } else {                                                                             \
      WARPSAFE_DETAIL_WGMMA_OF("bf16", n, inputs);                                       \
    }                                                                                    \
  }

// NOLINTBEGIN(bugprone-branch-clone): it cannot read asm.
WARPSAFE_DETAIL_WGMMA(8, "{%4,%5,%6,%7}, %8, %9")
WARPSAFE_DETAIL_WGMMA(16, "{%8,%9,%10,%11}, %12, %13")
WARPSAFE_DETAIL_WGMMA(32, "{%16,%17,%18,%19}, %20, %21")
WARPSAFE_DETAIL_WGMMA(64, "{%32,%33,%34,%35}, %36, %37")
WARPSAFE_DETAIL_WGMMA(96, "{%48,%49,%50,%51}, %52, %53")
WARPSAFE_DETAIL_WGMMA(128, "{%64,%65,%66,%67}, %68, %69")
WARPSAFE_DETAIL_WGMMA(192, "{%96,%97,%98,%99}, %100, %101")
WARPSAFE_DETAIL_WGMMA(256, "{%128,%129,%130,%131}, %132, %133")
// NOLINTEND(bugprone-branch-clone)

/// Keeps the compiler from moving a use of these registers across the neighbouring asm.
template <int Count>
__device__ void pin(float (&values)[Count]) {
  WARPSAFE_DETAIL_UNROLL
  for (float& value : values) {
    asm volatile("" : "+f"(value)::"memory");
  }
}

/// Comes between other instructions' use of registers and the first product that has them.
template <int Count>
__device__ void begin_products(float (&d)[Count]) {
  pin(d);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

__device__ inline void end_products() {
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

template <int Count>
__device__ void wait_for_products(float (&d)[Count]) {
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(d);
}

}  // namespace warp::detail::ptx
