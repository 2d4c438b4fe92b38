// Instructions that move values between lanes or registers. DPP, a modifier, is in dpp.cpp.
#include "run/isa/lanewise.h"
#include "run/isa/scalar.h"
#include "run/machine/block.h"

namespace warp::detail::run {
namespace {

constexpr int row_lanes = 16;

/// What a lane gets when the lane that it reads is inactive.
enum class from_inactive : u8 { zero, its_value, no_write };

/// Each active lane reads register `from` of the lane `source_of(lane)`.
template <class Source>
void gather(wave& w, int to, int from, from_inactive rule, Source source_of,
            lane_mask reading_no_lane = 0) {
  const lane_mask active = w.exec();
  row sources;
  each_lane(w.lanes, [&](long lane) { sources[lane] = source_of(static_cast<u32>(lane)); });
  const lane_mask supplied =
      rule == from_inactive::its_value || active == w.all_lanes
          ? w.all_lanes
          : lanes_where(w.lanes, [&](long lane) { return (active >> sources[lane] & 1) != 0; });
  row values;
  each_lane_with(supplied, w.lanes,
                 [&](long lane, u32 fill) { values[lane] = w.v[from][sources[lane]] & fill; });
  const lane_mask reading_inactive = rule == from_inactive::zero ? active & ~supplied : 0;
  if ((reading_inactive | reading_no_lane) != 0) {
    w.owner->show_lanes(w, reading_inactive, reading_no_lane, values);
  }
  copy_lanes(w.v[to], values, rule == from_inactive::no_write ? active & supplied : active,
             w.lanes);
}

scalar_source scalar_at(const assembly& line, std::size_t position) {
  return scalar_source::of(line.at(position), type_of<u32>());
}

void define_single_lane(instruction_set& set) {
  set.add("v_readfirstlane_b32", [](assembly& line) {
    return action([to = line.scalar_result_at(0), from = line.vector_at(1)](wave& w) {
      w.s[to] = w.v[from][w.exec() == 0 ? 0 : std::countr_zero(w.exec())];
    });
  });
  set.add("v_readlane_b32", [](assembly& line) {
    return action([to = line.scalar_result_at(0), from = line.vector_at(1),
                   lane = scalar_at(line, 2)](wave& w) {
      w.s[to] = w.v[from][lane.read<u32>(w) & (w.lanes - 1)];
    });
  });
  set.add("v_writelane_b32", [](assembly& line) {
    return action(
        [to = line.vector_at(0), value = scalar_at(line, 1), lane = scalar_at(line, 2)](wave& w) {
          w.v[to][lane.read<u32>(w) & (w.lanes - 1)] = value.read<u32>(w);
        });
  });

  // These count the bits of a mask that stand for lower lanes.
  static constexpr auto count_below = [](u32 mask, i32 lane) -> u32 {
    u32 bits = mask & fill_if(lane > 0) & (fill_if(lane >= 32) | ((1U << (lane & 31)) - 1));
    bits -= bits >> 1 & 0x55555555;  // std::popcount does not vectorise.
    bits = (bits & 0x33333333) + (bits >> 2 & 0x33333333);
    return ((bits + (bits >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24;
  };
  lanewise(set, "v_mbcnt_lo_u32_b32", [](u32 mask, u32 base, lane_number lane) {
    return base + count_below(mask, static_cast<i32>(lane));
  });
  lanewise(set, "v_mbcnt_hi_u32_b32", [](u32 mask, u32 base, lane_number lane) {
    return base + count_below(mask, static_cast<i32>(lane) - 32);
  });
}

/// The lanes that one permute through the LDS hardware reaches. Before gfx12, RDNA has only 32.
u32 permute_span(const assembly& line) {
  const generation isa = line.device().family->isa;
  return isa == generation::gfx10 || isa == generation::gfx11 ? 32 : max_lanes;
}

u32 addressed_lane(const wave& w, u32 lane, u32 byte_address, u32 span) {
  const u32 within = std::min<u32>(span, w.lanes) - 1;
  return (lane & ~within) | (byte_address / 4 & within);
}

instruction_set::builder backward_permute(from_inactive rule) {
  return [rule](assembly& line) {
    return action([rule, to = line.vector_at(0), address = line.vector_at(1),
                   from = line.vector_at(2),
                   offset = static_cast<u32>(line.take_number("offset").value_or(0)),
                   span = permute_span(line)](wave& w) {
      // In a wave of 32, the hardware gives lanes 0 to 31 to code that asks for lanes 32 to 63.
      const lane_mask beyond =
          w.lanes == max_lanes ? 0 : w.exec() & lanes_where(w.lanes, [&](long lane) {
                                       return (w.v[address][lane] + offset) / 4 / 32 == 1;
                                     });
      gather(
          w, to, from, rule,
          [&](u32 lane) { return addressed_lane(w, lane, w.v[address][lane] + offset, span); },
          beyond);
    });
  };
}

instruction_ptr forward_permute(assembly& line) {
  return action([to = line.vector_at(0), address = line.vector_at(1), from = line.vector_at(2),
                 offset = static_cast<u32>(line.take_number("offset").value_or(0)),
                 span = permute_span(line)](wave& w) {
    row values{};
    each_lane_in(w.exec(), [&](int lane) {
      values[addressed_lane(w, lane, w.v[address][lane] + offset, span)] = w.v[from][lane];
    });
    copy_lanes(w.v[to], values, w.exec(), w.lanes);
  });
}

/// The pattern is in the offset field, and repeats every 32 lanes.
u32 swizzled_lane(u32 pattern, u32 lane) {
  const u32 mask = bit_field(pattern, 0, 5);
  if (pattern >= 0xe000) {
    throw not_modelled("the FFT swizzle");
  }
  if (pattern >= 0xc000) {
    const u32 by = bit_field(pattern, 5, 5);
    const u32 rotated = has_bit(pattern, 10) ? lane - by : lane + by;
    return (lane & (mask | 32)) | (rotated & ~mask & 31);
  }
  if (has_bit(pattern, 15)) {
    return (lane & ~3U) | (pattern >> lane % 4 * 2 & 3);
  }
  return (lane & 32) | (((lane & mask) | bit_field(pattern, 5, 5)) ^ bit_field(pattern, 10, 5));
}

instruction_ptr swizzle(assembly& line) {
  line.take("offset");
  std::array<u8, max_lanes> sources{};
  for (int lane = 0; lane < max_lanes; ++lane) {
    sources[lane] = swizzled_lane(line.immediate(), lane);
  }
  return action([to = line.vector_at(0), from = line.vector_at(1), sources](wave& w) {
    gather(w, to, from, from_inactive::zero, [&](u32 lane) { return sources[lane]; });
  });
}

/// Any lane of this row of 16, or of its neighbour. The choice is in two scalars or in each lane.
instruction_set::builder permute_in_rows(bool crosses_rows) {
  return [other_row = crosses_rows ? row_lanes : 0U](assembly& line) -> instruction_ptr {
    const u32 flags = line.take_bits("op_sel").value_or(0);
    from_inactive rule = has_bit(flags, 1) ? from_inactive::zero : from_inactive::no_write;
    rule = has_bit(flags, 0) ? from_inactive::its_value : rule;
    const auto run = [=, to = line.vector_at(0), from = line.vector_at(1)](wave& w, auto pick) {
      gather(w, to, from, rule, [&](u32 lane) {
        return ((lane - lane % row_lanes) ^ other_row) + pick(lane) % row_lanes;
      });
    };
    if (line.at(2).is_vector()) {
      return action([run, picks = line.vector_at(2)](wave& w) {
        run(w, [&](u32 lane) { return w.v[picks][lane]; });
      });
    }
    return action([run, low = scalar_at(line, 2), high = scalar_at(line, 3)](wave& w) {
      const u64 picks = low.read<u32>(w) | u64{high.read<u32>(w)} << 32;
      run(w, [&](u32 lane) { return static_cast<u32>(picks >> lane % row_lanes * 4); });
    });
  };
}

/// Exchanges the odd groups of the first register with the even groups of the second.
instruction_set::builder swap_groups(u32 group) {
  return [group](assembly& line) {
    from_inactive rule = line.take("bound_ctrl") ? from_inactive::zero : from_inactive::no_write;
    rule = line.take("fi") ? from_inactive::its_value : rule;
    return action([=, first = line.vector_at(0), second = line.vector_at(1)](wave& w) {
      const lane_mask odd = lanes_where(w.lanes, [&](long lane) { return (lane & group) != 0; });
      const row old_first = w.v[first];
      const row old_second = w.v[second];
      const auto partner = [&](u32 lane) { return lane ^ group; };
      w.v[spare_register] = old_first;
      gather(w, first, second, rule, partner);
      gather(w, second, spare_register, rule, partner);
      copy_lanes(w.v[first], old_first, ~odd, w.lanes);
      copy_lanes(w.v[second], old_second, odd, w.lanes);
    });
  };
}

template <int Width>
instruction_ptr swap_registers(assembly& line) {
  const auto shift_of = [&](int position) { return line.at(position).high_half ? 16 : 0; };
  return action([a = line.vector_at(0), b = line.vector_at(1), a_shift = shift_of(0),
                 b_shift = shift_of(1)](wave& w) {
    each_lane_in(w.exec(), [&](int lane) {
      const u32 difference = bit_field(w.v[a][lane] >> a_shift ^ w.v[b][lane] >> b_shift, 0, Width);
      w.v[a][lane] ^= difference << a_shift;
      w.v[b][lane] ^= difference << b_shift;
    });
  });
}

/// M0 is added to the number of the source register, the result register, or both. An index past
/// the registers comes from an array index out of range, whose result is undefined.
instruction_set::builder move_relative(bool indexes_source, bool indexes_result) {
  return [=](assembly& line) {
    if (!line.at(1).is_vector() && !line.at(1).is_scalar()) {
      line.operands[1].integer = static_cast<i64>(constant_bits(line.at(1), type_of<u32>()));
    }
    return action([=, to = line.vector_at(0), from = line.at(1)](wave& w) {
      const auto indexed = [&](int first, bool adds_m0) {
        return std::min<u64>(u64{adds_m0 ? w.s[slot::m0] : 0} + first, spare_register);
      };
      row values;
      if (from.is_vector()) {
        values = w.v[indexed(from.index, indexes_source)];
      } else {
        values.fill(from.is_scalar() ? w.s[from.index] : static_cast<u32>(from.integer));
      }
      copy_lanes(w.v[indexed(to, indexes_result)], values, w.exec(), w.lanes);
    });
  };
}

template <class T>
instruction_set::builder move_scalar_relative(bool indexes_source) {
  return [=](assembly& line) {
    return action([=, bound = bind_scalar_operands(line, true, {type_of<T>()}, {})](wave& w) {
      const auto indexed = [&](int first) {
        const u64 index = u64{w.s[slot::m0]} + first;
        return index + sizeof(T) / 4 <= slot::vcc ? static_cast<int>(index) : slot::discard;
      };
      const scalar_source from = indexes_source
                                     ? scalar_source{.index = indexed(bound.sources[0].index)}
                                     : bound.sources[0];
      write_scalar(w, indexes_source ? bound.result : indexed(bound.result), from.read<T>(w));
    });
  };
}

}  // namespace

void define_cross_lane(instruction_set& set) {
  define_single_lane(set);

  set.add("ds_bpermute_b32", backward_permute(from_inactive::zero));
  set.add("ds_bpermute_fi_b32", backward_permute(from_inactive::its_value));
  set.add("ds_permute_b32", forward_permute);
  set.add("ds_swizzle_b32", swizzle);

  set.add("v_permlane16_b32", permute_in_rows(false));
  set.add("v_permlanex16_b32", permute_in_rows(true));
  set.add("v_permlane16_var_b32", permute_in_rows(false));
  set.add("v_permlanex16_var_b32", permute_in_rows(true));
  set.add("v_permlane16_swap_b32", swap_groups(16));
  set.add("v_permlane32_swap_b32", swap_groups(32));
  set.add("v_permlane64_b32", [](assembly& line) {
    return action([to = line.vector_at(0), from = line.vector_at(1)](wave& w) {
      if (w.lanes == max_lanes) {  // It is defined to do nothing in a wave of 32.
        gather(w, to, from, from_inactive::its_value, [](u32 lane) { return lane ^ 32; });
      }
    });
  });

  set.add("v_swap_b16", swap_registers<16>);
  set.add("v_swap_b32", swap_registers<32>);
  set.add("v_movrels_b32", move_relative(true, false));
  set.add("v_movreld_b32", move_relative(false, true));
  set.add("v_movrelsd_b32", move_relative(true, true));
  set.add("s_movrels_b32", move_scalar_relative<u32>(true));
  set.add("s_movrels_b64", move_scalar_relative<u64>(true));
  set.add("s_movreld_b32", move_scalar_relative<u32>(false));
  set.add("s_movreld_b64", move_scalar_relative<u64>(false));
}

}  // namespace warp::detail::run
