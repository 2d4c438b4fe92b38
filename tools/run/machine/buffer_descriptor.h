#pragma once

#include <array>

#include "run/machine/apertures.h"

namespace warp::detail::run {

/// The four scalar registers that describe a buffer: "Buffer Resource" in the ISA documents.
struct buffer_descriptor {
  std::array<u32, 4> words;

  /// No host allocation is at the first 4 GiB below 2^48, so that address stands for the stack.
  static constexpr u64 stack_base = (u64{1} << 48) - (u64{1} << 32);

  static constexpr buffer_descriptor for_stack() {
    return {{0, static_cast<u32>(stack_base >> 32) | 1U << 31, ~0U, 1U << 23}};
  }

  [[nodiscard]] u64 base() const { return words[0] | u64{bit_field(words[1], 0, 16)} << 32; }
  [[nodiscard]] u32 stride() const { return bit_field(words[1], 16, 14); }
  [[nodiscard]] bool is_swizzled() const { return has_bit(words[1], 31); }
  [[nodiscard]] u32 records() const { return words[2]; }
  [[nodiscard]] bool adds_lane() const { return has_bit(words[3], 23); }
  [[nodiscard]] bool is_stack() const { return is_in_aperture(base(), stack_base); }

  /// From gfx10: 0 checks index and offset, 1 the index, 2 nothing, and 3 a byte offset.
  [[nodiscard]] u32 range_rule() const { return bit_field(words[3], 28, 2); }
};

}  // namespace warp::detail::run
