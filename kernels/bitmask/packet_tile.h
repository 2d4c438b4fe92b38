// Packets sit on the address grid rather than at the row's start, so every row gets 16-byte
// accesses and the mask bits are shifted to match. A packet that is wholly masked is not read.
//
// A lane first works out the bits of one run of columns. The wave then swaps them, so that each of
// its accesses is contiguous. With 4 lanes and 2 packets a lane:
//
//   packet          0 1 2 3 4 5 6 7
//   bits from lane  0 0 1 1 2 2 3 3
//   moved by lane   0 1 2 3 0 1 2 3
#pragma once

#include <warp/wave.h>

#include <cstdint>

#include "bitmask/bits.h"
#include "instructions.h"

namespace warp::detail {

constexpr int cache_line_bytes = 128;

/// A lane takes `Runs` runs of `RunColumns` columns, and has the mask of all on its way at once.
template <class Element, class Bits, int RunColumns, int Runs>
struct packet_tile {
  using element = Element;
  using index = typename Bits::index;
  static constexpr int threads = 128;
  static constexpr int lane_columns = Runs * RunColumns;
  static constexpr int longest_head = cache_line_bytes / sizeof(Element) - 1;
  static constexpr int packet_size = sizeof(packet) / sizeof(Element);
  static constexpr int packets = RunColumns / packet_size;
  static constexpr std::uint32_t whole_packet = (1U << packet_size) - 1;

  const bitmask_problem& problem;
  Element* logits;
  const std::uint32_t* mask;

  template <int Lanes>
  __device__ void apply(wave<Lanes> self) const {
    const auto head = static_cast<int>(reinterpret_cast<std::uintptr_t>(logits) % cache_line_bytes /
                                       sizeof(Element));
    const index wave_index =
        static_cast<index>(blockIdx.x) * (threads / Lanes) + self.index_in_block();
    const index first = wave_index * (Lanes * lane_columns) - head;
    std::uint32_t masked[Runs];
    std::uint32_t any_masked = 0;
    WARPSAFE_DETAIL_UNROLL
    for (int run = 0; run < Runs; ++run) {
      masked[run] = Bits::template masked<RunColumns>(
          problem, mask, first + (run * Lanes + self.lane()) * RunColumns);
      any_masked |= masked[run];
    }
    if (!self.any(any_masked != 0)) {
      return;
    }
    WARPSAFE_DETAIL_UNROLL
    for (int run = 0; run < Runs; ++run) {
      overwrite(self, first + run * Lanes * RunColumns, masked[run]);
    }
  }

  /// Whether some packet of the run is masked in part: two of its neighbouring bits differ.
  __device__ static bool is_mixed(std::uint32_t masked) {
    constexpr std::uint32_t all_but_each_last = ~0U / whole_packet * (whole_packet >> 1);
    return ((masked ^ masked >> 1) & all_but_each_last) != 0;
  }

  template <int Lanes>
  __device__ void overwrite(wave<Lanes> self, index first, std::uint32_t own) const {
    static_assert(Lanes * sizeof(packet) >= cache_line_bytes, "the head ends in the first packets");
    const auto column_of = [&](int p) { return first + (p * Lanes + self.lane()) * packet_size; };
    const auto packet_at = [&](int p) { return reinterpret_cast<packet*>(logits + column_of(p)); };
    // For a lone allowed token, a few small stores are quicker than a trip to memory.
    const bool reads = self.ballot(is_mixed(own)).count() > 1;

    // Every load is issued before the first store, which the compiler could not prove safe.
    std::uint32_t masked[packets];
    std::uint32_t by_element = 0;
    packet values[packets] = {};
    WARPSAFE_DETAIL_UNROLL
    for (int p = 0; p < packets; ++p) {
      const unsigned place = p * Lanes + self.lane();
      masked[p] =
          self.shuffle(own, place / packets) >> place % packets * packet_size & whole_packet;
      const bool in_part = masked[p] != 0 && masked[p] != whole_packet;
      const bool in_row = (p > 0 || column_of(p) >= 0) &&
                          column_of(p) + packet_size <= static_cast<index>(problem.columns);
      if (in_part && reads && in_row) {
        values[p] = *packet_at(p);
      }
      const bool is_deferred = in_part && !(reads && in_row);
      by_element |= is_deferred ? masked[p] << p * packet_size : 0U;
      masked[p] = is_deferred ? 0U : masked[p];
    }
    WARPSAFE_DETAIL_UNROLL
    for (int p = 0; p < packets; ++p) {
      if (masked[p] != 0) {
        *packet_at(p) = blend(values[p], masked[p]);
      }
    }
    for (; by_element != 0; by_element &= by_element - 1) {
      const unsigned bit = lowest_bit(by_element);
      logits[column_of(bit / packet_size) + static_cast<int>(bit % packet_size)] =
          static_cast<Element>(problem.minus_infinity);
    }
  }

  [[nodiscard]] __device__ packet blend(packet values, std::uint32_t masked) const {
    WARPSAFE_DETAIL_UNROLL
    for (int w = 0; w < packet::word_count; ++w) {
      std::uint32_t replaced = 0;
      if constexpr (sizeof(Element) == sizeof(std::uint32_t)) {
        replaced = (masked >> w & 1U) != 0 ? ~0U : 0U;
      } else {
        replaced = halves_from_bits(masked, w);
      }
      values.words[w] = (values.words[w] & ~replaced) | (problem.minus_infinity & replaced);
    }
    return values;
  }
};

}  // namespace warp::detail
