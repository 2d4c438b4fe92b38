// Turns a byte of packed weights into its two 16-bit code values with one load.
#pragma once

#include <warp/wave.h>
#include <warp/weights_4bit.h>

#include <cstdint>

#include "gemv/nvidia/ptx.h"
#include "instructions.h"

namespace warp::detail {

/// The code's values, rounded to fp16 or bf16.
using code_bits = std::uint16_t[weights_4bit::code_size];

/// In shared memory, with a copy for each lane, so that no two lookups meet in a bank.
struct pair_table {
  static constexpr int code_size = weights_4bit::code_size;
  static constexpr int byte_values = 256;
  static constexpr int lanes = ptx::fragment_lanes;

  std::uint32_t pairs[byte_values][lanes];

  /// The block's first `Threads` threads call this. `custom` is null for a built-in code.
  template <class T, int Threads>
  __device__ void fill(wave<lanes> self, const float* custom, const code_bits& built_in) {
    if (custom != nullptr) {
      const std::uint32_t own = T(custom[self.lane() % code_size]).bits;
      fill_from<Threads>(
          [&](unsigned nibble) { return self.shuffle(own, static_cast<int>(nibble)); });
    } else {
      fill_from<Threads>([&](unsigned nibble) { return std::uint32_t{built_in[nibble]}; });
    }
  }

  /// With this, dp4a picks a word's byte, scales it and adds the lane's place at once.
  __device__ static constexpr unsigned selector(unsigned byte) {
    return static_cast<unsigned>(sizeof pairs[0]) << 8 * byte;
  }

  [[nodiscard]] __device__ std::uint32_t look_up(std::uint32_t word, int byte, int lane) const {
    const std::uint32_t offset = scale_byte(word, byte, sizeof pairs[0], lane * sizeof pairs[0][0]);
    return *reinterpret_cast<const std::uint32_t*>(reinterpret_cast<const char*>(pairs) + offset);
  }

 private:
  /// A byte's high nibble is the earlier weight.
  template <int Threads, class Value>
  __device__ void fill_from(Value value_of) {
    constexpr int threads_per_byte = lanes / packet::word_count;
    constexpr int bytes_at_once = Threads / threads_per_byte;
    static_assert(bytes_at_once % code_size == 0 && byte_values % bytes_at_once == 0);
    const unsigned byte = threadIdx.x % Threads / threads_per_byte;
    const std::uint32_t later = value_of(byte % code_size) << 16;
    WARPSAFE_DETAIL_UNROLL
    for (int first = 0; first < byte_values; first += bytes_at_once) {
      const std::uint32_t pair = value_of(first / code_size + byte / code_size) | later;
      reinterpret_cast<packet*>(pairs[first])[threadIdx.x] = {{pair, pair, pair, pair}};
    }
  }
};

}  // namespace warp::detail
