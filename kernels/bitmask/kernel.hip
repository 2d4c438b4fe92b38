// Packets sit on the address grid rather than at the row's start, so every row gets 16-byte
// accesses and the mask bits are shifted to match. Only a packet that straddles a row's end goes by
// element.
//
// A lane first works out the bits of one run of columns. The wave then swaps them, so that each of
// its accesses is contiguous. With 4 lanes and 2 packets a lane:
//
//   packet          0 1 2 3 4 5 6 7
//   bits from lane  0 0 1 1 2 2 3 3
//   moved by lane   0 1 2 3 0 1 2 3
#include <warp/launch.h>

#include <algorithm>
#include <cstdint>

#include "bitmask/problem.h"

namespace warp::detail {
namespace {

constexpr int cache_line_bytes = 128;

/// The low `count` bits; none below 0 and all above 32.
[[maybe_unused]] __device__ std::uint32_t low_bits(std::int64_t count) {
  if (count >= tokens_per_word) {
    return ~0U;
  }
  return count <= 0 ? 0U : (1U << count) - 1;
}

/// Bit i is set if token `first + i` is in the vocabulary and allowed, for i below `Count`.
template <int Count>
__device__ std::uint32_t allowed_bits(const std::uint32_t* mask, std::int64_t vocab_size,
                                      std::int64_t first) {
  const auto shift = static_cast<int>(first & (tokens_per_word - 1));
  const auto word_from = [&](std::int64_t token) -> std::uint64_t {
    const bool exists = static_cast<std::uint64_t>(token) < static_cast<std::uint64_t>(vocab_size);
    return exists ? mask[static_cast<std::uint64_t>(token) / tokens_per_word] : 0U;
  };
  std::uint64_t window = word_from(first - shift);
  if (shift + Count > tokens_per_word) {
    window |= word_from(first - shift + tokens_per_word) << tokens_per_word;
  }
  return static_cast<std::uint32_t>(window >> shift) & low_bits(vocab_size - first);
}

/// `Element` is an unsigned integer of a logit's size: masking needs no arithmetic.
template <class Element, int Packets, bool Draft>
struct bitmask_body {
  static constexpr int packet_size = sizeof(packet) / sizeof(Element);
  static constexpr int lane_columns = Packets * packet_size;
  static constexpr std::uint32_t whole_packet = (1U << packet_size) - 1;

  bitmask_problem problem;
  std::uint32_t minus_infinity;  ///< Repeated to fill the word.

  static constexpr int block_threads(int /*lanes*/) { return 256; }

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self) const {
    for (std::int64_t job = blockIdx.y; job < problem.jobs; job += gridDim.y) {
      Element* logits = nullptr;
      const std::uint32_t* mask = nullptr;
      if (find_rows(job, logits, mask)) {
        mask_tile(self, logits, mask);
      }
    }
  }

  /// False if the job is to be skipped.
  __device__ bool find_rows(std::int64_t job, Element*& logits, const std::uint32_t*& mask) const {
    const std::int64_t row = problem.job_rows != nullptr ? problem.job_rows[job] : job;
    const std::int64_t mask_row = problem.mask_follows_job ? job : row;
    if (row < 0 || row >= problem.logits.rows || mask_row >= problem.mask.rows ||
        (problem.token_mask != nullptr && problem.token_mask[row] == 0)) {
      return false;
    }
    if (problem.logits_pointers != nullptr) {
      logits = static_cast<Element*>(problem.logits_pointers[row]);
      mask = problem.mask_pointers[mask_row];
      return logits != nullptr && mask != nullptr;
    }
    logits = static_cast<Element*>(problem.logits.data) + row * problem.logits.stride;
    mask = problem.mask.data + (problem.vocab_size > 0 ? mask_row * problem.mask.stride : 0);
    return true;
  }

  /// Bit i is set if column `first + i` is in the row and must be overwritten.
  __device__ std::uint32_t masked_bits(const std::uint32_t* mask, std::int64_t first) const {
    const std::uint32_t in_row =
        low_bits(lane_columns) & low_bits(problem.logits.columns - first) & ~low_bits(-first);
    if constexpr (Draft) {
      std::uint32_t masked = 0;
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < lane_columns; ++i) {
        if ((in_row >> i & 1U) != 0) {
          const std::int64_t token = first + i + problem.d2t[first + i];
          const bool known = token >= 0 && token < problem.vocab_size;
          const bool overwrite = known
                                     ? (allowed_bits<1>(mask, problem.vocab_size, token) & 1U) == 0
                                     : problem.mask_unknown_tokens;
          masked |= (overwrite ? 1U : 0U) << i;
        }
      }
      return masked;
    } else {
      // A tail that is to be kept was already cut from the row.
      return in_row & ~allowed_bits<lane_columns>(mask, problem.vocab_size, first);
    }
  }

  template <int Lanes>
  __device__ void mask_tile(wave<Lanes> self, Element* logits, const std::uint32_t* mask) const {
    const auto head = static_cast<int>(reinterpret_cast<std::uintptr_t>(logits) % cache_line_bytes /
                                       sizeof(Element));
    const std::int64_t tile = self.index_in_grid() * Lanes * lane_columns - head;
    const std::uint32_t own = masked_bits(mask, tile + std::int64_t{self.lane()} * lane_columns);
    if constexpr (Packets > 1) {
      if (!self.any(own != 0)) {
        return;
      }
    }

    const auto column_of = [&](int p) {
      return tile + std::int64_t{p * Lanes + self.lane()} * packet_size;
    };
    const auto is_whole = [&](int p) {
      return column_of(p) >= 0 && column_of(p) + packet_size <= problem.logits.columns;
    };

    // Every load is issued before the first store, which the compiler could not prove safe.
    std::uint32_t masked[Packets];
    packet values[Packets] = {};
    WARPSAFE_DETAIL_UNROLL
    for (int p = 0; p < Packets; ++p) {
      masked[p] = own;
      if constexpr (Packets > 1) {
        const int index = p * Lanes + self.lane();
        masked[p] =
            self.shuffle(own, index / Packets) >> index % Packets * packet_size & whole_packet;
      }
      if (masked[p] != 0 && masked[p] != whole_packet && is_whole(p)) {
        values[p] = *reinterpret_cast<const packet*>(logits + column_of(p));
      }
    }
    WARPSAFE_DETAIL_UNROLL
    for (int p = 0; p < Packets; ++p) {
      if (masked[p] == 0) {
        continue;
      }
      if (is_whole(p)) {
        *reinterpret_cast<packet*>(logits + column_of(p)) = blend(values[p], masked[p]);
        continue;
      }
      WARPSAFE_DETAIL_UNROLL_BY(1)
      for (int i = 0; i < packet_size; ++i) {
        if ((masked[p] >> i & 1U) != 0) {
          logits[column_of(p) + i] = static_cast<Element>(minus_infinity);
        }
      }
    }
  }

  [[nodiscard]] __device__ packet blend(packet values, std::uint32_t masked) const {
    WARPSAFE_DETAIL_UNROLL
    for (int w = 0; w < packet::word_count; ++w) {
      std::uint32_t replaced = 0;
      if constexpr (sizeof(Element) == sizeof(std::uint32_t)) {
        replaced = (masked >> w & 1U) != 0 ? ~0U : 0U;
      } else {
        replaced = ((masked >> 2 * w & 1U) != 0 ? 0xffffU : 0U) |
                   ((masked >> 2 * w & 2U) != 0 ? 0xffff0000U : 0U);
      }
      values.words[w] = (values.words[w] & ~replaced) | (minus_infinity & replaced);
    }
    return values;
  }
};

template <class Element>
status launch_elements(const bitmask_problem& problem, std::uint32_t minus_infinity,
                       stream_t stream) {
  const device* current = nullptr;
  WARPSAFE_TRY(cached_current_device(current));
  constexpr std::int64_t longest_head = cache_line_bytes / sizeof(Element) - 1;
  const std::int64_t columns = problem.logits.columns + longest_head;
  const std::int64_t grid_rows = std::min(problem.jobs, current->max_grid_y);
  const auto run = [&](auto body) {
    const auto per_row = divide_up<std::int64_t>(columns, decltype(body)::lane_columns);
    return launch(body, threads(per_row, grid_rows), stream);
  };

  if (problem.d2t != nullptr) {
    return run(bitmask_body<Element, 1, true>{problem, minus_infinity});
  }
  // A whole mask word a lane does the least work; one packet a lane spreads a small batch wider.
  constexpr std::int64_t threads_to_fill_a_unit = 128;
  if (columns / tokens_per_word * grid_rows < current->compute_units * threads_to_fill_a_unit) {
    return run(bitmask_body<Element, 1, false>{problem, minus_infinity});
  }
  constexpr int packets_per_word = tokens_per_word * sizeof(Element) / sizeof(packet);
  return run(bitmask_body<Element, packets_per_word, false>{problem, minus_infinity});
}

}  // namespace

status launch_bitmask(dtype type, const bitmask_problem& problem, stream_t stream) {
  if (type == dtype::fp32) {
    return launch_elements<std::uint32_t>(problem, 0xff800000U, stream);
  }
  return launch_elements<std::uint16_t>(problem, type == dtype::fp16 ? 0xfc00fc00U : 0xff80ff80U,
                                        stream);
}

}  // namespace warp::detail
