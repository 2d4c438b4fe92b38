// One bitmask call, run on the device and by a plain loop, compared over the whole allocation.
#pragma once

#include <warp/token_bitmask.h>

#include <optional>

#include "bitmask/problem.h"
#include "support/device_test.h"
#include "support/random.h"

namespace warp::test {

using int_list = std::optional<std::vector<std::int32_t>>;

constexpr std::uint32_t minus_infinity_bits(dtype type) {
  if (type == dtype::fp32) {
    return 0xff800000U;
  }
  return type == dtype::fp16 ? 0xfc00U : 0xff80U;
}

struct bitmask_case {
  dtype type = dtype::bf16;
  std::int64_t rows = 1;
  std::int64_t columns = 0;
  std::int64_t row_gap = 0;
  std::int64_t first_column = 0;  ///< How far the view starts from an aligned address.
  std::int64_t mask_rows = 1;
  std::int64_t mask_words = 0;
  std::int64_t mask_stride = 0;
  std::vector<std::uint32_t> mask;
  std::optional<std::int64_t> vocab_size;
  bitmask_tail tail = bitmask_tail::refuse;
  int_list indices, row_map, token_mask, d2t;
  bool through_pointers = false;
  bool through_every_kernel = true;

  bitmask_case(dtype element, std::int64_t row_count, std::int64_t column_count)
      : type(element), rows(row_count), columns(column_count) {
    draw_mask(rows, (columns + 31) / 32);
  }

  /// Each token is allowed with probability `allowed`. Spare bits are random too.
  void draw_mask(std::int64_t row_count, std::int64_t words, double allowed = 0.5,
                 std::optional<std::int64_t> stride = {}) {
    mask_rows = row_count;
    mask_words = words;
    mask_stride = stride.value_or(words);
    random_source random(static_cast<std::uint32_t>(row_count * 131 + words));
    mask =
        random.integers<std::uint32_t>(row_count == 0 ? 0 : (row_count - 1) * mask_stride + words);
    if (allowed == 0.5) {
      return;
    }
    for (std::uint32_t& word : mask) {
      for (int bit = 0; bit < 32; ++bit) {
        word = word << 1 | (random.chance(allowed) ? 1U : 0U);
      }
    }
  }

  /// Checks the call as it is and through each kernel that a larger or smaller batch would get.
  /// Returns how many logits it had to overwrite.
  [[nodiscard]] std::int64_t overwritten() const {
    return type == dtype::fp32 ? run<std::uint32_t>() : run<std::uint16_t>();
  }

 private:
  using share = detail::bitmask_share;

  static constexpr std::int64_t guard = 128;

  [[nodiscard]] std::int64_t start_of(std::int64_t row) const {
    return guard + first_column + row * (columns + row_gap);
  }

  [[nodiscard]] bool must_overwrite(std::int64_t mask_row, std::int64_t column) const {
    const std::int64_t token = column + (d2t ? (*d2t)[column] : 0);
    if (token < 0 || token >= vocab_size.value_or(32 * mask_words)) {
      return tail != bitmask_tail::keep;
    }
    return (mask[mask_row * mask_stride + token / 32] >> token % 32 & 1U) == 0;
  }

  template <class Bits>
  std::int64_t apply_reference(std::vector<Bits>& logits) const {
    const int_list& listed = indices ? indices : row_map;
    std::int64_t count = 0;
    for (std::int64_t job = 0; job < (listed ? static_cast<std::int64_t>(listed->size()) : rows);
         ++job) {
      const std::int64_t row = listed ? (*listed)[job] : job;
      const std::int64_t mask_row = row_map ? job : row;
      if (row < 0 || row >= rows || mask_row >= mask_rows ||
          (token_mask && (*token_mask)[row] == 0)) {
        continue;
      }
      for (std::int64_t column = 0; column < columns; ++column) {
        if (must_overwrite(mask_row, column)) {
          logits[start_of(row) + column] = static_cast<Bits>(minus_infinity_bits(type));
          ++count;
        }
      }
    }
    return count;
  }

  template <class... Operands>
  [[nodiscard]] status apply(share forced, const Operands&... operands) const {
    if (forced == share::by_batch_size) {
      WARPSAFE_TRY(apply_token_bitmask(type, operands..., nullptr));
    } else {
      detail::bitmask_problem problem;
      WARPSAFE_TRY(detail::describe_bitmask(type, operands..., problem));
      WARPSAFE_TRY(detail::launch_bitmask(problem, forced, nullptr));
    }
    return synchronize(nullptr);
  }

  template <class Bits>
  status call(share forced, Bits* logits, const std::uint32_t* words,
              const bitmask_options& options) const {
    if (!through_pointers) {
      return apply(forced, matrix<void>(logits + start_of(0), rows, columns, columns + row_gap),
                   matrix<const std::uint32_t>(words, mask_rows, mask_words, mask_stride), options);
    }
    // In reverse, which no stride can express.
    std::vector<void*> row_pointers;
    std::vector<const std::uint32_t*> mask_pointers;
    for (std::int64_t row = rows - 1; row >= 0; --row) {
      row_pointers.push_back(logits + start_of(row));
      mask_pointers.push_back(words + row * mask_stride);
    }
    device_array<void*> device_rows(row_pointers);
    device_array<const std::uint32_t*> device_masks(mask_pointers);
    return apply(
        forced,
        bitmask_row_pointers{device_rows.data(), device_masks.data(), rows, columns, mask_words},
        options);
  }

  template <class Bits>
  [[nodiscard]] std::int64_t run() const {
    // Random bits include NaNs, and serve as guard bytes around and between the rows.
    const std::vector<Bits> before = random_source(7).integers<Bits>(start_of(rows) + guard);
    std::vector<Bits> expected = before;
    const std::int64_t count = apply_reference(expected);
    device_array<std::uint32_t> words(mask);
    std::vector<device_array<std::int32_t>> lists;
    const auto uploaded = [&](const int_list& list) -> std::optional<span<const std::int32_t>> {
      if (!list) {
        return std::nullopt;
      }
      return span<const std::int32_t>(lists.emplace_back(*list));
    };
    const bitmask_options options{vocab_size,           tail,
                                  uploaded(indices),    uploaded(row_map),
                                  uploaded(token_mask), uploaded(d2t)};

    for (const share forced :
         {share::by_batch_size, share::elements, share::one_word, share::two_words}) {
      device_array<Bits> logits(before);
      must(call(forced, logits.data(), words.data(), options));
      const std::vector<Bits> found = logits.read();
      const auto wrong = std::mismatch(found.begin(), found.end(), expected.begin()).first;
      EXPECT_TRUE(wrong == found.end())
          << "share " << static_cast<int>(forced) << " is first wrong "
          << wrong - found.begin() - start_of(0) << " elements from the view's start";
      if (!through_every_kernel || d2t) {
        break;
      }
    }
    return count;
  }
};

}  // namespace warp::test
