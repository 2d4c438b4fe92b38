// Loads and stores that stay where they are written, and never become a branch. A branch would part
// the warp between two products, and take the loop's counters out of the uniform registers.
#pragma once

#include <warp/detail/packet.h>
#include <warp/dtype.h>

#include <cstdint>
#include <type_traits>

/// Runs the instruction if operand %`flag` is not zero.
#define WARPSAFE_DETAIL_IF(flag, instruction) \
  "{\n\t.reg .pred p;\n\tsetp.ne.b32 p, %" #flag ", 0;\n\t@p " instruction ";\n}"

namespace warp::detail::ptx {

// Shared memory, by address.

__device__ inline packet load_packet(std::uint32_t address) {
  packet result;
  asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(result.words[0]), "=r"(result.words[1]), "=r"(result.words[2]),
                 "=r"(result.words[3])
               : "r"(address));
  return result;
}

/// If the word is not wanted, the result is its address.
__device__ inline std::uint32_t load_word_if(bool wanted, std::uint32_t address) {
  asm volatile(WARPSAFE_DETAIL_IF(1, "ld.shared.b32 %0, [%0]") : "+r"(address) : "r"(int{wanted}));
  return address;
}

__device__ inline void store_pair(std::uint32_t address, float first, float second) {
  asm volatile("st.shared.v2.f32 [%0], {%1, %2};" ::"r"(address), "f"(first), "f"(second)
               : "memory");
}

__device__ inline void store_if(bool wanted, std::uint32_t address, const packet& value) {
  asm volatile(WARPSAFE_DETAIL_IF(5, "st.shared.v4.b32 [%0], {%1, %2, %3, %4}")::"r"(address),
               "r"(value.words[0]), "r"(value.words[1]), "r"(value.words[2]), "r"(value.words[3]),
               "r"(int{wanted})
               : "memory");
}

/// Stores at this address in block `rank` of the cluster, whose mbarrier `done` counts the bytes.
__device__ inline void send_if(bool wanted, int rank, std::uint32_t address, const packet& value,
                               std::uint32_t done) {
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(address) : "r"(rank));
  asm("mapa.shared::cluster.u32 %0, %0, %1;" : "+r"(done) : "r"(rank));
  asm volatile(WARPSAFE_DETAIL_IF(6,
                                  "st.async.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 "
                                  "[%0], {%1, %2, %3, %4}, [%5]")::"r"(address),
               "r"(value.words[0]), "r"(value.words[1]), "r"(value.words[2]), "r"(value.words[3]),
               "r"(done), "r"(int{wanted})
               : "memory");
}

// Global memory.

__device__ inline void load_if(bool wanted, const std::uint8_t* from, std::uint32_t& to) {
  asm volatile(WARPSAFE_DETAIL_IF(2, "ld.global.u8 %0, [%1]")
               : "+r"(to)
               : "l"(from), "r"(int{wanted}));
}

__device__ inline void load_if(bool wanted, const float* from, float& to) {
  asm volatile(WARPSAFE_DETAIL_IF(2, "ld.global.f32 %0, [%1]")
               : "+f"(to)
               : "l"(from), "r"(int{wanted}));
}

// NOLINTNEXTLINE(readability-non-const-parameter): it cannot read asm.
__device__ inline void store_if(bool wanted, std::uint16_t* to, std::uint16_t bits) {
  asm volatile(WARPSAFE_DETAIL_IF(2, "st.global.b16 [%0], %1")::"l"(to), "h"(bits),
               "r"(int{wanted}));
}

// NOLINTNEXTLINE(readability-non-const-parameter): it cannot read asm.
__device__ inline void store_if(bool wanted, std::uint32_t* to, std::uint32_t bits) {
  asm volatile(WARPSAFE_DETAIL_IF(2, "st.global.b32 [%0], %1")::"l"(to), "r"(bits),
               "r"(int{wanted}));
}

__device__ inline std::uint32_t multiply_bf16_pairs(std::uint32_t first, std::uint32_t second) {
  asm("mul.rn.bf16x2 %0, %0, %1;" : "+r"(first) : "r"(second));
  return first;
}

}  // namespace warp::detail::ptx

#undef WARPSAFE_DETAIL_IF
