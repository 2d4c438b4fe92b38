#pragma once

#include <optional>

#include "run/isa/scalar.h"
#include "run/machine/block.h"

namespace warp::detail::run {

/// How a vector memory instruction finds each lane's address. Loads, stores and atomics are the
/// same in every address space, apart from this.
class addressing {
 public:
  enum class space : u8 { shared, global, stack, buffer };

  /// The operands are in the order: results, address, data, then the scalar parts of the address.
  /// A buffer instruction has its data first. Takes the modifiers that concern address and caching.
  addressing(assembly& line, std::size_t results, std::size_t data_operands);

  static space space_of(const assembly& line);

  /// The position of the first data operand of an instruction that has one.
  [[nodiscard]] std::size_t data_position() const { return data_position_; }
  [[nodiscard]] i64 offset() const { return offset_; }
  /// The modifier that makes a buffer atomic return the old value.
  [[nodiscard]] bool asks_for_old_value() const { return asks_for_old_value_; }

  /// Fills `access.at` with host addresses. `extra` is added to the instruction's offset.
  void locate(wave& w, lane_access& access, u32 extra = 0) const;

 private:
  void take_cache_policy(assembly& line);
  void locate_global(wave& w, lane_access& access) const;
  void locate_buffer(wave& w, lane_access& access) const;
  static void offsets_from(const wave& w, std::optional<int> vector, u32 uniform, row& offsets);

  space space_;
  generation isa_;
  std::optional<int> vector_;
  std::optional<int> index_;  // Of a buffer's record.
  bool has_wide_vector_ = false;
  scalar_source scalar_;
  int descriptor_ = 0;
  i64 offset_ = 0;
  std::size_t data_position_ = 0;
  bool is_coherent_ = false;
  bool asks_for_old_value_ = false;
};

}  // namespace warp::detail::run
