#pragma once

#include <cstdint>

namespace warp::detail {

/// The widest access that one lane can make. It may alias elements of any type.
struct __attribute__((aligned(16), may_alias)) packet {
  static constexpr int word_count = 4;
  std::uint32_t words[word_count];
};

}  // namespace warp::detail
