#include "run/isa/addressing.h"

#include "run/machine/buffer_descriptor.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

std::optional<int> optional_vector(const assembly& line, std::size_t position) {
  return line.at(position).is_absent() ? std::nullopt : std::optional(line.vector_at(position));
}

/// How many bytes from `offset` on a buffer's range check lets through. It checks each word by
/// itself.
u32 bytes_in_range(u32 bytes, u64 offset, u64 limit) {
  const u64 room = offset < limit ? limit - offset : 0;
  return room >= bytes ? bytes : static_cast<u32>(room / 4 * 4);
}

}  // namespace

addressing::space addressing::space_of(const assembly& line) {
  const std::string& name = line.mnemonic();
  if (name.starts_with("ds_")) {
    return space::shared;
  }
  if (name.starts_with("scratch_")) {
    return space::stack;
  }
  if (name.starts_with("buffer_")) {
    return space::buffer;
  }
  if (name.starts_with("global_") || name.starts_with("flat_")) {
    return space::global;
  }
  throw not_modelled("the operation");
}

addressing::addressing(assembly& line, std::size_t results, std::size_t data_operands)
    : space_(space_of(line)),
      isa_(line.device().family->isa),
      offset_(line.take_number("offset").value_or(0)) {
  take_cache_policy(line);
  if (space_ == space::buffer) {
    const std::size_t first = results + data_operands;
    line.expect_operands(first + 3);
    const bool has_index = line.take("idxen");
    index_ = has_index ? optional_vector(line, first) : std::nullopt;
    if (line.take("offen")) {
      vector_ = line.vector_at(first) + (has_index ? 1 : 0);
    }
    descriptor_ = scalar_source::of(line.at(first + 1), type_of<u64>()).index;
    scalar_ = scalar_source::of(line.at(first + 2), type_of<u32>());
    if (descriptor_ == scalar_source::is_constant) {
      throw not_modelled("a buffer without a descriptor");
    }
    return;
  }

  data_position_ = results + 1;
  const bool has_scalar = space_ != space::shared && !line.mnemonic().starts_with("flat_");
  line.expect_operands(data_position_ + data_operands + (has_scalar ? 1 : 0));
  vector_ = space_ == space::stack ? optional_vector(line, results) : line.vector_at(results);
  has_wide_vector_ = line.at(results).count == 2;
  if (has_scalar) {
    scalar_ = scalar_source::of(line.operands.back(),
                                space_ == space::stack ? type_of<u32>() : type_of<u64>());
  }
}

void addressing::take_cache_policy(assembly& line) {
  const std::string hint = line.take_text("th").value_or("");
  const bool has_first_bit = line.take_any({"glc", "sc0"});
  const bool has_scope = line.take_any({"sc1", "scope", "dlc", "scc"});
  const bool is_streaming = line.take_any({"slc", "nt"});
  asks_for_old_value_ = has_first_bit || contains(hint, "_RETURN");
  is_coherent_ = (asks_for_old_value_ || has_scope) && !is_streaming;
}

void addressing::locate(wave& w, lane_access& access, u32 extra) const {
  w.has_polled |= is_coherent_;
  if (space_ == space::global) {
    locate_global(w, access);
  } else if (space_ == space::buffer) {
    locate_buffer(w, access);
  } else {
    offsets_from(w, vector_, scalar_.read<u32>(w) + static_cast<u32>(offset_) + extra,
                 access.offsets);
    if (space_ == space::shared) {
      w.owner->memory.resolve_shared(w, access, access.lanes);
    } else {
      w.owner->memory.resolve_stack(w, access, access.lanes);
    }
  }
  w.owner->show_access(w, access);
}

void addressing::offsets_from(const wave& w, std::optional<int> vector, u32 uniform, row& offsets) {
  if (vector) {
    const row& varying = w.v[*vector];
    each_lane(w.lanes, [&](long lane) { offsets[lane] = varying[lane] + uniform; });
  } else {
    offsets.fill(uniform);
  }
}

void addressing::locate_global(wave& w, lane_access& access) const {
  const u64 base = scalar_.read<u64>(w) + offset_;
  const row* const words = &w.v[vector_.value_or(0)];
  if (has_wide_vector_) {
    each_lane(w.lanes, [&](long lane) {
      access.at[lane] = base + (words[0][lane] | u64{words[1][lane]} << 32);
    });
  } else {
    each_lane(w.lanes, [&](long lane) { access.at[lane] = base + words[0][lane]; });
  }
  w.owner->memory.resolve_global(w, access, access.lanes);
}

void addressing::locate_buffer(wave& w, lane_access& access) const {
  const auto buffer = read_unaligned<buffer_descriptor>(&w.s[descriptor_]);
  const u32 scalar_offset = scalar_.read<u32>(w);
  block_memory& memory = w.owner->memory;
  row& offsets = access.offsets;
  if (buffer.is_stack()) {
    // The hardware interleaves the lanes' stacks, so a scalar offset counts bytes of the whole
    // wave.
    const u32 frame = (static_cast<u32>(buffer.base()) + scalar_offset) / w.lanes;
    offsets_from(w, vector_, frame + static_cast<u32>(offset_), offsets);
    memory.resolve_stack(w, access, access.lanes);
    return;
  }
  if (buffer.is_swizzled() || buffer.adds_lane()) {
    throw not_modelled("a swizzled buffer other than the stack");
  }

  row indices;
  offsets_from(w, vector_, static_cast<u32>(offset_), offsets);
  offsets_from(w, index_, 0, indices);
  const u32 gfx9_rule = index_ && buffer.stride() != 0 ? 1 : 3;
  const u32 rule = isa_ == generation::gfx9 ? gfx9_rule : buffer.range_rule();
  const auto allowed_bytes = [&](int lane) -> u32 {
    if (rule == 3) {
      return bytes_in_range(access.bytes, u64{offsets[lane]} + scalar_offset, buffer.records());
    }
    if (rule == 2 ? buffer.records() == 0 : indices[lane] >= buffer.records()) {
      return 0;
    }
    return rule == 0 ? bytes_in_range(access.bytes, offsets[lane], buffer.stride()) : access.bytes;
  };

  // Reading out of a buffer's range is a common way to mask lanes, and no fault.
  const u64 base = buffer.base() + scalar_offset;
  lane_mask checked = 0;
  each_lane_in(access.lanes, [&](int lane) {
    access.at[lane] = base + u64{indices[lane]} * buffer.stride() + offsets[lane];
    const u32 allowed = allowed_bytes(lane);
    if (allowed == access.bytes || memory.allocated_bytes(access.at[lane], allowed) < allowed) {
      checked |= lane_mask{1} << lane;
    } else {
      access.cut_short(lane, access.at[lane], allowed);
    }
  });
  memory.resolve_global(w, access, checked);
}

}  // namespace warp::detail::run
