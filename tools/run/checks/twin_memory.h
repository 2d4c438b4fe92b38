#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "run/base.h"

namespace warp::detail::run {

/// Each twin sees one of these in every undefined byte. As numbers of any type they make a large
/// positive value, a large negative one, and NaN or -1.
constexpr std::array<u8, 3> fillers{0x7a, 0xf9, 0xff};
constexpr int twin_count = fillers.size();

using origin_id = u16;

/// How shared memory or a stack looks to the twins, where that differs from how it is.
class twin_memory {
 public:
  enum class byte_state : u8 { defined, unwritten, differs };

  void reset(std::size_t size, byte_state state) {
    states_.assign(size, state);
    if (state == byte_state::defined) {
      is_in_use_ = false;
    }
  }

  [[nodiscard]] bool is_in_use() const { return is_in_use_; }
  [[nodiscard]] bool holds(u64 offset, u32 bytes) const { return offset + bytes <= states_.size(); }

  /// Whether all of the bytes exist and are defined.
  [[nodiscard]] bool is_defined(u64 offset, u32 bytes) const {
    if (!holds(offset, bytes)) {
      return false;
    }
    const byte_state* const first = &states_[offset];
    if (bytes < 4) {
      return first[0] == byte_state::defined && first[bytes - 1] == byte_state::defined;
    }
    u32 any = 0;
    for (u32 word = 0; word < bytes; word += 4) {
      any |= read_unaligned<u32>(first + word);
    }
    return any == 0;
  }

  void define(u64 offset, u32 bytes) {
    if (bytes == 4 && holds(offset, 4)) {
      write_unaligned(&states_[offset], u32{0});
    } else if (offset < states_.size()) {
      std::fill_n(&states_[offset], std::min<u64>(bytes, states_.size() - offset),
                  byte_state::defined);
    }
  }

  [[nodiscard]] byte_state state(u64 offset) const {
    return holds(offset, 1) ? states_[offset] : byte_state::unwritten;
  }
  [[nodiscard]] origin_id origin(u64 offset) const { return differing_[offset].origin; }

  [[nodiscard]] u8 as_seen_by(int twin, u64 offset, u8 real) const {
    if (state(offset) == byte_state::differs) {
      return differing_[offset].values[twin];
    }
    return state(offset) == byte_state::defined ? real : fillers[twin];
  }

  void set_differing(u64 offset, std::array<u8, twin_count> values, origin_id from) {
    if (holds(offset, 1)) {
      differing_.resize(std::max(differing_.size(), states_.size()));
      differing_[offset] = {.values = values, .origin = from};
      states_[offset] = byte_state::differs;
      is_in_use_ = true;
    }
  }

 private:
  struct differing_byte {
    std::array<u8, twin_count> values;
    origin_id origin;
  };

  std::vector<byte_state> states_;
  std::vector<differing_byte> differing_;
  bool is_in_use_ = false;
};

}  // namespace warp::detail::run
