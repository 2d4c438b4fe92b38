// Three ways to load consecutive 16-bit inputs as pairs, the cheapest first.
#pragma once

#include <warp/detail/attributes.h>
#include <warp/detail/packet.h>

#include <cstdint>

namespace warp::detail {

constexpr int inputs_per_packet = sizeof(packet) / sizeof(std::uint16_t);

/// `source` starts a packet. Those from input `count` on are not read, and give zeros.
template <class T, int Pairs>
__device__ void load_packets(const T* source, std::uint32_t (&pairs)[Pairs],
                             int count = 2 * Pairs) {
  WARPSAFE_DETAIL_UNROLL
  for (int i = 0; i < Pairs / packet::word_count; ++i) {
    const packet loaded =
        i * inputs_per_packet < count ? reinterpret_cast<const packet*>(source)[i] : packet{};
    WARPSAFE_DETAIL_UNROLL
    for (int word = 0; word < packet::word_count; ++word) {
      pairs[i * packet::word_count + word] = loaded.words[word];
    }
  }
}

/// Reads up to a packet before and after the inputs. Unless `exists`, it reads nothing and gives
/// zeros, without a branch that would make it wait for its loads.
template <class T, int Pairs>
__device__ void load_from_packets_around(const T* source, std::uint32_t (&pairs)[Pairs],
                                         bool exists = true) {
  const auto lead = static_cast<unsigned>(reinterpret_cast<std::uintptr_t>(source) / sizeof(T) %
                                          inputs_per_packet);
  std::uint32_t words[Pairs + packet::word_count] = {};
  if (exists) {
    load_packets(source - lead, words);
  }
  // Masks rather than a variable index, which would move the array out of registers.
  WARPSAFE_DETAIL_UNROLL
  for (int step = 2; step >= 1; step /= 2) {
    const std::uint32_t moves = (lead / 2 & step) != 0 ? ~0U : 0U;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Pairs + step; ++i) {
      words[i] = (words[i + step] & moves) | (words[i] & ~moves);
    }
  }
  WARPSAFE_DETAIL_UNROLL
  for (int i = 0; i < Pairs; ++i) {
    pairs[i] =
        static_cast<std::uint32_t>((std::uint64_t{words[i + 1]} << 32 | words[i]) >> lead % 2 * 16);
  }
}

/// Reads only the first `count`, and gives zero for the rest.
template <class T, int Pairs>
__device__ void load_elements(const T* source, int count, std::uint32_t (&pairs)[Pairs]) {
  WARPSAFE_DETAIL_UNROLL
  for (int i = 0; i < Pairs; ++i) {
    const std::uint32_t low = 2 * i < count ? source[2 * i].bits : 0;
    const std::uint32_t high = 2 * i + 1 < count ? source[2 * i + 1].bits : 0;
    pairs[i] = low | high << 16;
  }
}

}  // namespace warp::detail
