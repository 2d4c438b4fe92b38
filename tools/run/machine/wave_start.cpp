#include "run/machine/wave_start.h"

#include "run/machine/address_space.h"
#include "run/machine/apertures.h"
#include "run/machine/buffer_descriptor.h"
#include "run/machine/lanes.h"

namespace warp::detail::run {
namespace {

void set_user_registers(wave& w, const launch& work) {
  const kernel_descriptor& descriptor = work.code->descriptor;
  int next = 0;
  const auto add = [&](kernel_descriptor::property which, auto value) {
    if (descriptor.has(which)) {
      write_unaligned(&w.s[next], value);
      next += sizeof value / 4;
    }
  };
  add(kernel_descriptor::scratch_buffer, buffer_descriptor::for_stack());
  add(kernel_descriptor::packet_address, work.packet);
  add(kernel_descriptor::queue_address, work.queue);
  add(kernel_descriptor::argument_address, work.arguments);
  add(kernel_descriptor::dispatch_id, work.id);
  add(kernel_descriptor::flat_scratch, u64{0});
  add(kernel_descriptor::scratch_size, work.scratch_bytes);

  if (const u32 words = bit_field(descriptor.preload, 0, 7); words != 0) {
    const u64 from = work.arguments + 4 * u64{bit_field(descriptor.preload, 7, 9)};
    if (next + words > slot::vcc || !device_memory().find(from + 4 * u64{words} - 1)) {
      throw not_modelled("preloading arguments that the launch does not have");
    }
    std::memcpy(&w.s[next], pointer_to(from), 4 * u64{words});
    constexpr u64 prologue_for_old_firmware = 256;
    w.pc += prologue_for_old_firmware;
  }
}

void set_block_id(wave& w, const launch& work, const extent& block_id, u32 waves) {
  const u32 resources = work.code->descriptor.resources2;
  if (work.device->family->isa == generation::gfx12) {
    w.s[slot::ttmp + 7] = block_id[1] | block_id[2] << 16;
    w.s[slot::ttmp + 8] = w.index << 25;
    w.s[slot::ttmp + 9] = block_id[0];
    return;
  }
  u32 next = bit_field(resources, 1, 5);
  for (int axis = 0; axis < 3; ++axis) {
    if (has_bit(resources, 7 + axis)) {
      w.s[next++] = block_id[axis];
    }
  }
  if (has_bit(resources, 10)) {
    const int index_bit = work.device->family->isa == generation::gfx9 ? 6 : 20;
    w.s[next] = (w.index == 0 ? 1U << 31 : 0) | w.index << index_bit | waves;
  }
  // The wave's offset into scratch memory may follow. It stays 0, since each wave has its own.
}

void set_thread_ids(wave& w, const launch& work, const extent& threads) {
  const u32 first = w.index * w.lanes;
  const bool is_packed = work.device->family->packs_thread_ids;
  if (threads[1] == 1 && threads[2] == 1 && is_packed) {
    each_lane(w.lanes, [&](long lane) { w.v[0][lane] = first + lane; });
    return;
  }
  // The descriptor says how many of y and z the kernel wants.
  const u32 last_axis = bit_field(work.code->descriptor.resources2, 11, 2);
  u32 x = first % threads[0];
  u32 y = first / threads[0] % threads[1];
  u32 z = first / threads[0] / threads[1];
  for (int lane = 0; lane < w.lanes; ++lane) {
    if (is_packed) {
      w.v[0][lane] = x | (last_axis >= 1 ? y << 10 : 0) | (last_axis >= 2 ? z << 20 : 0);
    } else {
      w.v[0][lane] = x;
      w.v[1][lane] = y;
      w.v[2][lane] = z;
    }
    if (++x == threads[0]) {
      x = 0;
      y = y + 1 == threads[1] ? 0 : y + 1;
      z += y == 0 ? 1 : 0;
    }
  }
}

void set_mode(wave& w, const launch& work) {
  const u32 resources = work.code->descriptor.resources1;
  // gfx12 has no bits for these two. It always clamps NaN to zero.
  const bool is_gfx12 = work.device->family->isa == generation::gfx12;
  const u32 clamps_nan = is_gfx12 ? 1 : bit_field(resources, 21, 1);
  const u32 is_ieee = is_gfx12 ? 0 : bit_field(resources, 23, 1);
  w.mode.set_field(0, 32,
                   bit_field(resources, 12, 8) | clamps_nan << mode_register::dx10_clamp_bit |
                       is_ieee << mode_register::ieee_bit |
                       bit_field(resources, 26, 1) << mode_register::f16_overflow_bit);
}

}  // namespace

void start_wave(wave& w, const launch& work, const extent& block_id, const extent& threads) {
  const u32 total = threads[0] * threads[1] * threads[2];
  w.lanes = work.code->descriptor.lanes();
  w.all_lanes = ~lane_mask{0} >> (max_lanes - w.lanes);
  w.pc = work.code->entry;
  w.state = wave_state::running;
  w.current = nullptr;
  w.barriers_signalled = 0;
  w.awaited_arrivals = 0;
  w.return_addresses.clear();
  w.scratch_storage.resize(u64{work.scratch_bytes} * w.lanes);
  w.scratch = w.scratch_storage;

  w.s.fill(0);
  const u32 active = std::min<u32>(w.lanes, total - w.index * w.lanes);
  w.write_mask(slot::exec, ~lane_mask{0} >> (max_lanes - active));
  set_user_registers(w, work);
  set_block_id(w, work, block_id, round_up(total, w.lanes) / w.lanes);
  set_thread_ids(w, work, threads);
  set_mode(w, work);
}

}  // namespace warp::detail::run
