#pragma once

#include "run/isa/value_type.h"
#include "run/machine/lanes.h"

namespace warp::detail::run {

/// Where 32 bits of a vector instruction's source come from, and what modifiers do to them.
struct source_word {
  enum class origin : u8 { vector, constant, scalar, mask };
  enum class selection : u8 {
    whole,
    field,         ///< `width` bits from `shift` up.
    signed_field,  ///< The same, with the sign extended.
    halves,        ///< The low half from `shift`, and the high half from `high_shift`.
    widened_half,  ///< The f16 at `shift`, as an f32.
  };

  const row* constant = nullptr;
  u16 index = 0;
  origin from = origin::vector;
  bool is_modified = false;
  selection select = selection::whole;
  u8 shift = 0;
  u8 width = 32;
  u8 high_shift = 16;
  u32 keep = ~0U;  ///< Clears the sign for an absolute value.
  u32 flip = 0;    ///< Then negates.

  /// Word `word` of an operand, with no modifier.
  static source_word of(const operand& given, value_type type, int word = 0);

  /// Call this after setting modifiers. It applies them to a constant at once.
  void settle();

  /// Gives the value in each lane, either in place or in `spare`.
  const u32* read(const wave& w, row& spare) const {
    if (from == origin::vector && !is_modified) [[likely]] {
      return w.v[index].data();
    }
    return from == origin::constant ? constant->data() : compute(w, spare);
  }

  void modify(const u32* in, int lanes, row& out) const;

 private:
  const u32* compute(const wave& w, row& spare) const;
};

}  // namespace warp::detail::run
