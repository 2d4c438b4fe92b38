// Takes the place of kernels/gemv/nvidia/ptx.h in the simulator. A copy is complete at once, so
// this shows a wrong index, but not a missing wait.
#pragma once

#include <warp/detail/packet.h>
#include <warp/dtype.h>
#include <warp/launch.h>

#include <cstdint>

namespace warp::detail {
namespace ptx {

constexpr int fragment_lanes = 32;

template <class T>
constexpr bool is_available = true;

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(static_cast<const char*>(pointer) - dynamic_shared<char>());
}

__device__ inline void copy_async(std::uint32_t to, const void* from) {
  dynamic_shared<packet>()[to / sizeof(packet)] = *static_cast<const packet*>(from);
}

__device__ inline void copy_async(float& to, const float* from) { to = *from; }

__device__ inline void end_group_of_copies() {}

template <int Pending>
__device__ void wait_for_copies() {}

__device__ inline unsigned keep(unsigned value) { return value; }

/// Reads, so that ASan sees the address.
__device__ inline void prefetch(const void* address) {
  [[maybe_unused]] const char byte = *static_cast<const volatile char*>(address);
}

}  // namespace ptx

/// PTX ISA, "Matrix Fragments for mma.m16n8k16 with floating point type".
template <class T>
__device__ void mma_sync(const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1, float& c0,
                         float& c1, float& c2, float& c3) {
  constexpr int quad_lanes = 4;
  const auto four = [](std::uint32_t low, std::uint32_t high) {
    return low | std::uint64_t{high} << 32;
  };
  const auto element = [](std::uint64_t bits, int index) {
    return double{static_cast<float>(bit_cast<T>(static_cast<std::uint16_t>(bits >> 16 * index)))};
  };
  const auto lane = static_cast<int>(threadIdx.x % ptx::fragment_lanes);
  double sums[] = {c0, c1, c2, c3};
  for (int part = 0; part < quad_lanes; ++part) {
    const int row_holder = lane / quad_lanes * quad_lanes + part;
    const int column_holder = lane % quad_lanes * 2 * quad_lanes + part;
    const std::uint64_t rows[] = {__shfl(four(a[0], a[2]), row_holder),
                                  __shfl(four(a[1], a[3]), row_holder)};
    const std::uint64_t columns[] = {__shfl(four(b0, b1), column_holder),
                                     __shfl(four(b0, b1), column_holder + quad_lanes)};
    for (int i = 0; i < 16; ++i) {
      sums[i / 4] += element(rows[i / 8], i % 4) * element(columns[i / 4 % 2], i % 4);
    }
  }
  c0 = static_cast<float>(sums[0]);
  c1 = static_cast<float>(sums[1]);
  c2 = static_cast<float>(sums[2]);
  c3 = static_cast<float>(sums[3]);
}

}  // namespace warp::detail
