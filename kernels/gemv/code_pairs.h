// Turns a byte of packed weights into its two code values, rounded to T, with one load.
#pragma once

#include <warp/wave.h>

#include <cstdint>

#include "gemv/chunks.h"

namespace warp::detail {

/// In shared memory.
template <class T>
class alignas(packet) code_pairs {
 public:
  /// The whole block calls this, once it can read `tables`. A byte's high nibble is the earlier
  /// weight.
  template <int Lanes>
  __device__ void fill(wave<Lanes> self, const gemv_tables& tables) {
    constexpr int code_size = weights_4bit::code_size;
    constexpr int threads_per_byte = copies / packet::word_count;
    const std::uint32_t rounded = T(tables.code[threadIdx.x % code_size]).bits;
    const auto own = static_cast<int>(threadIdx.x / threads_per_byte);
    const std::uint32_t later = self.shuffle(rounded, own % code_size) << 16;
    WARPSAFE_DETAIL_UNROLL
    for (int first = 0; first < byte_values; first += gemv_threads / threads_per_byte) {
      const std::uint32_t pair = self.shuffle(rounded, (first + own) / code_size) | later;
      reinterpret_cast<packet*>(pairs_[first])[threadIdx.x] = {{pair, pair, pair, pair}};
    }
  }

  /// The values of the word's byte `index`, the earlier in the low half.
  [[nodiscard]] __device__ std::uint32_t look_up(std::uint32_t word, int index) const {
    const auto copy = static_cast<std::uint32_t>(threadIdx.x % copies * sizeof pairs_[0][0]);
    return *reinterpret_cast<const std::uint32_t*>(reinterpret_cast<const char*>(pairs_) +
                                                   scale_byte(word, index, sizeof pairs_[0], copy));
  }

 private:
  static constexpr int byte_values = 256;
  /// The copies spread the lanes' lookups over the banks; twice as many would leave room for only
  /// one block in gfx942's 64 KiB.
  static constexpr int copies = 16;

  std::uint32_t pairs_[byte_values][copies];
};

}  // namespace warp::detail
