// The MODE register, register indexing, clocks, and what tells a wave where it runs.
#include "run/isa/scalar.h"
#include "run/machine/apertures.h"
#include "run/machine/block.h"
#include "run/machine/clock.h"

namespace warp::detail::run {
namespace {

// The numbers in hwreg(...).
constexpr u32 mode_id = 1;
constexpr u32 gfx9_location_id = 4;
constexpr u32 memory_bases_id = 15;
constexpr u32 gfx942_die_id = 20;
constexpr u32 gfx10_flat_scratch_id = 20;  // And 21.
constexpr u32 location_id = 23;
constexpr u32 cycles_id = 29;
constexpr u32 gfx12_high_cycles_id = 30;

struct register_field {
  explicit register_field(assembly& line)
      : id(bit_field(line.immediate(), 0, 6)),
        first(static_cast<int>(bit_field(line.immediate(), 6, 5))),
        count(static_cast<int>(bit_field(line.immediate(), 11, 5)) + 1) {
    line.take_all();
  }

  u32 id;
  int first;
  int count;
};

using register_reader = u64 (*)(const wave&);

register_reader reader_for(u32 id, generation isa) {
  const bool is_gfx9 = isa == generation::gfx9;
  if (id == mode_id) {
    return [](const wave& w) -> u64 { return w.mode.bits(); };
  }
  if (id == memory_bases_id && isa != generation::gfx12) {
    return [](const wave&) -> u64 { return private_aperture >> 48 | shared_aperture >> 32; };
  }
  // Every wave says that it is in the first compute unit.
  if (is_gfx9 ? id == gfx9_location_id || id == gfx942_die_id : id == location_id) {
    return [](const wave&) -> u64 { return 0; };
  }
  if (id == cycles_id && isa == generation::gfx12) {
    return [](const wave&) { return shader_clock(); };
  }
  if (id == gfx12_high_cycles_id && isa == generation::gfx12) {
    return [](const wave&) { return shader_clock() >> 32; };
  }
  if (id == cycles_id && !is_gfx9) {
    return [](const wave&) -> u64 { return bit_field(shader_clock(), 0, 20); };
  }
  throw not_modelled(concat("hardware register ", id));
}

instruction_ptr get_register(assembly& line) {
  const register_field field(line);
  return action([field, to = line.scalar_result_at(0),
                 read = reader_for(field.id, line.device().family->isa)](wave& w) {
    w.s[to] = bit_field(read(w), field.first, field.count);
  });
}

instruction_ptr set_register(assembly& line) {
  const register_field field(line);
  // Each lane's stack is found through its wave, so the address in these is never needed.
  if (line.device().family->isa == generation::gfx10 && (field.id & ~1U) == gfx10_flat_scratch_id) {
    return nullptr;
  }
  if (field.id != mode_id || line.operands.empty()) {
    throw not_modelled(concat("writing hardware register ", field.id));
  }
  return action([field, value = scalar_source::of(line.operands.back(), type_of<u32>())](wave& w) {
    w.mode.set_field(field.first, field.count, value.read<u32>(w));
  });
}

instruction_set::builder set_mode_bits(int first) {
  return [first](assembly& line) {
    return action(
        [first, value = line.immediate()](wave& w) { w.mode.set_field(first, 4, value); });
  };
}

/// gfx9 adds M0's low byte to the register numbers of the operands that its bits 12 to 15 choose.
void define_register_indexing(instruction_set& set) {
  set.add("s_set_gpr_idx_on", [](assembly& line) {
    line.take_all();
    return action([index = scalar_source::of(line.at(0), type_of<u32>()),
                   operands = bit_field(line.encoding(), 8, 4)](wave& w) {
      w.s[slot::m0] = (w.s[slot::m0] & ~0xf0ffU) | operands << 12 | (index.read<u32>(w) & 0xff);
      w.mode.set_field(mode_register::indexing_bit, 1, 1);
    });
  });
  set.add("s_set_gpr_idx_off", [](assembly&) {
    return action([](wave& w) { w.mode.set_field(mode_register::indexing_bit, 1, 0); });
  });
}

instruction_ptr read_clock(const assembly& line, u64 (*clock)()) {
  return action([to = line.scalar_result_at(0), clock](wave& w) { w.write_pair(to, clock()); });
}

}  // namespace

void define_hardware_registers(instruction_set& set) {
  set.add("s_getreg_b32", get_register);
  set.add("s_setreg_b32", set_register);
  set.add("s_round_mode", set_mode_bits(mode_register::rounding_bit));
  set.add("s_denorm_mode", set_mode_bits(mode_register::subnormal_bit));
  define_register_indexing(set);

  set.add("s_memtime", [](assembly& line) { return read_clock(line, shader_clock); });
  set.add("s_memrealtime", [](assembly& line) { return read_clock(line, wall_clock); });
  set.add("s_sendmsg_rtn_b64", [](assembly& line) {
    constexpr u32 get_real_time = 131;
    if (bit_field(line.encoding(), 0, 8) != get_real_time) {
      throw not_modelled("this message");
    }
    line.take_all();
    return read_clock(line, wall_clock);
  });
}

}  // namespace warp::detail::run
