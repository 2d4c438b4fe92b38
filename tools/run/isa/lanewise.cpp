#include "run/isa/lanewise.h"

#include <cfenv>

#include "run/isa/lanewise_plan.h"

namespace warp::detail::run {
namespace {

using form = value_type::form;

template <class T, class Change>
void change_each(value_type type, row* words, int lanes, Change change) {
  if constexpr (width_of<T> == 64) {
    each_lane(lanes, [&](long lane) {
      const u64 bits = to_bits(change(from_bits<T>(words[0][lane] | u64{words[1][lane]} << 32)));
      words[0][lane] = static_cast<u32>(bits);
      words[1][lane] = static_cast<u32>(bits >> 32);
    });
  } else {
    for (int word = 0; word < type.words(); ++word) {
      each_lane(lanes, [&](long lane) {
        u32& bits = words[word][lane];
        u32 changed = to_bits(change(from_bits<T>(bits)));
        if constexpr (width_of<T> == 16) {
          changed |= type.is_pair ? to_bits(change(from_bits<T>(bits >> 16))) << 16 : 0;
        }
        bits = changed;
      });
    }
  }
}

/// Applies `change` to every floating-point element of a source or result.
template <class Change>
void change_floats(value_type type, row* words, int lanes, Change change) {
  if (type.kind == form::f16) {
    change_each<half>(type, words, lanes, change);
  } else if (type.kind == form::bf16) {
    change_each<bfloat>(type, words, lanes, change);
  } else if (type.kind == form::f32) {
    change_each<float>(type, words, lanes, change);
  } else if (type.kind == form::f64) {
    change_each<double>(type, words, lanes, change);
  }
}

void flush_subnormals(value_type type, row* words, int lanes) {
  if (type.kind != form::bf16) {
    change_floats(type, words, lanes, [](auto value) { return flushed(value); });
  }
}

/// Makes the host round as the wave's mode says, while it lives.
class directed_rounding {
 public:
  explicit directed_rounding(u32 mode) {
    constexpr std::array host_modes{FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    std::fesetround(host_modes.at(mode));
  }
  directed_rounding(const directed_rounding&) = delete;
  directed_rounding& operator=(const directed_rounding&) = delete;
  ~directed_rounding() { std::fesetround(FE_TONEAREST); }
};

class lanewise_instruction : public instruction {
 public:
  explicit lanewise_instruction(lanewise_plan&& plan) : plan_(std::move(plan)) {}

  /// The general case: any modifier and any mode.
  void execute(wave& w) const override {
    const u32 departures = w.mode.departures() & plan_.mode_departures;
    std::array<row, max_source_words> spare;
    source_rows sources{};
    const lane_mask writing = read_sources(w, departures, sources, spare.data());

    std::array<row, 2> values;
    row flags;
    if (departures == 0) {
      plan_.loop(sources, values.data(), &flags, w.lanes);
    } else {
      compute_in_mode(w, departures, sources, values.data(), flags);
    }
    write_values(w, values.data(), writing, register_offset(w, departures, max_sources - 1));
    write_flags(w, flags, writing);
  }

 protected:
  void write_values(wave& w, row* values, lane_mask writing, int offset) const {
    const result_plan& result = plan_.result;
    if (result.clamps || result.scale != 1) {
      scale_and_clamp(w, values);
    }
    if (result.scalar != result_plan::nowhere) {
      w.s[result.scalar] = values[0][0];
    }
    if (result.vector == result_plan::nowhere) {
      return;
    }
    const int words = plan_.meaning.result.words();
    row* const to =
        &w.v[offset == 0 ? result.vector : indexed(result.vector + words - 1, offset) - words + 1];
    if (result.width == 32) {
      for (int word = 0; word < words; ++word) {
        copy_lanes(to[word], values[word], writing, w.lanes);
      }
      return;
    }
    const int up = 32 - result.width;
    const int down = up - result.shift;
    const u32 field = ~0U << up >> down;
    const u32 filled = result.extends_sign ? ~0U : field;
    const u32 changed = result.keeps_other_bits ? field : ~0U;
    each_lane_with(writing, w.lanes, [&](long lane, u32 fill) {
      const u32 placed = static_cast<u32>(static_cast<i32>(values[0][lane] << up) >> down) & filled;
      (*to)[lane] = (placed & changed & fill) | ((*to)[lane] & ~(changed & fill));
    });
  }

  void write_flags(wave& w, const row& flags, lane_mask writing) const {
    const result_plan& result = plan_.result;
    if (!plan_.meaning.has_flag || result.mask == slot::discard) {
      return;
    }
    if (result.mask == slot::scc) {
      w.set_scc(flags[0] != 0);
      return;
    }
    const lane_mask mask =
        writing & lanes_where(w.lanes, [&](long lane) { return flags[lane] != 0; });
    if (result.mask != result_plan::nowhere) {
      w.write_mask(result.mask, mask);
    }
    if (result.writes_exec) {
      w.write_mask(slot::exec, mask);
    }
  }

  lanewise_plan plan_;

 private:
  /// What s_set_gpr_idx_on adds to a register's number. Positions 0 to 2 are sources; 3 the result.
  static int register_offset(const wave& w, u32 departures, int position) {
    const bool is_indexed = (departures & mode_register::indexes_registers) != 0 &&
                            has_bit(w.s[slot::m0], 12 + position);
    return is_indexed ? static_cast<int>(bit_field(w.s[slot::m0], 0, 8)) : 0;
  }

  /// An index past the registers comes from an array index out of range, whose result is undefined.
  static int indexed(int first, int offset) { return std::min(first + offset, spare_register); }

  /// Gives the lanes that write a result.
  lane_mask read_sources(const wave& w, u32 departures, source_rows& sources, row* spare) const {
    const dpp_pattern* const dpp = plan_.dpp.get();
    const lane_mask supplied = dpp != nullptr ? dpp->supplied(w) : 0;
    int next = 0;
    for (int position = 0; position < plan_.meaning.source_count; ++position) {
      const value_type type = plan_.meaning.sources[position];
      const int first = next;
      for (; next < first + type.words(); ++next) {
        source_word word = plan_.words[next];
        if (word.from == source_word::origin::vector) {
          word.index = indexed(word.index, register_offset(w, departures, position));
        }
        if (dpp != nullptr && position == 0) {
          dpp->gather(w.v[word.index].data(), supplied, w.lanes, spare[next]);
          word.modify(spare[next].data(), w.lanes, spare[next]);
          sources[next] = spare[next].data();
        } else {
          sources[next] = word.read(w, spare[next]);
        }
      }
      if (departures != 0 && !plan_.meaning.rules.ignores_modes && type.is_float() &&
          w.mode.flushes_sources(type.kind == form::f32)) {
        for (int word = first; word < next; ++word) {
          std::memmove(spare[word].data(), sources[word], sizeof(row));
          sources[word] = spare[word].data();
        }
        flush_subnormals(type, spare + first, w.lanes);
      }
    }
    if (dpp == nullptr) {
      return w.exec();
    }
    return w.exec() & dpp->enabled & (dpp->missing_reads_zero ? ~lane_mask{0} : supplied);
  }

  void compute_in_mode(const wave& w, u32 departures, const source_rows& sources, row* values,
                       row& flags) const {
    const value_type type = plan_.meaning.result;
    const bool is_f32 = type.kind == form::f32;
    if ((departures & mode_register::saturates_f16) != 0) {
      throw not_modelled("the mode that saturates f16 and 8-bit floats");
    }
    if ((departures & (mode_register::rounds_f32 | mode_register::rounds_f16_f64)) == 0) {
      plan_.loop(sources, values, &flags, w.lanes);
    } else if (type.kind == form::f16) {
      throw not_modelled("directed rounding to f16");
    } else {
      const directed_rounding rounding(w.mode.rounding(is_f32));
      plan_.loop(sources, values, &flags, w.lanes);
    }
    if (w.mode.flushes_results(is_f32) && !plan_.meaning.rules.ignores_modes) {
      flush_subnormals(type, values, w.lanes);
    }
  }

  void scale_and_clamp(const wave& w, row* values) const {
    const value_type type = plan_.meaning.result;
    const float scale = plan_.result.scale;
    if (scale != 1) {
      // Chips differ in whether they ignore the modifier there, so compilers never use it.
      if (!w.mode.flushes_results(type.kind == form::f32) ||
          has_bit(w.mode.bits(), mode_register::ieee_bit)) {
        throw not_modelled("an output multiplier in IEEE mode, or with subnormal results");
      }
      change_floats(type, values, w.lanes,
                    [=]<class T>(T value) { return flushed(T(value * scale)); });
    }
    if (plan_.result.clamps) {
      const bool keeps_nan = !has_bit(w.mode.bits(), mode_register::dx10_clamp_bit);
      change_floats(type, values, w.lanes, [=]<class T>(T value) {
        const computed_as<T> wide = value;
        const computed_as<T> clamped = wide > 0 ? std::min<computed_as<T>>(wide, 1) : 0;
        return T(keeps_nan && std::isnan(wide) ? wide : clamped);
      });
    }
  }
};

/// The usual case: no DPP, and IEEE arithmetic.
template <int Words>
class plain_lanewise final : public lanewise_instruction {
 public:
  using lanewise_instruction::lanewise_instruction;

  void execute(wave& w) const override {
    if ((w.mode.departures() & plan_.mode_departures) != 0) [[unlikely]] {
      lanewise_instruction::execute(w);
      return;
    }
    std::array<row, Words> spare;
    source_rows sources;
    for (int word = 0; word < Words; ++word) {
      sources[word] = plan_.words[word].read(w, spare[word]);
    }
    const lane_mask active = w.exec();
    row flags;
    if (plan_.writes_in_place && active == w.all_lanes) {
      plan_.loop(sources, &w.v[plan_.result.vector], &flags, w.lanes);
    } else {
      std::array<row, 2> values;
      plan_.loop(sources, values.data(), &flags, w.lanes);
      write_values(w, values.data(), active, 0);
    }
    if (plan_.meaning.has_flag) {
      write_flags(w, flags, active);
    }
  }
};

template <int Words = 1>
instruction_ptr make_plain(lanewise_plan&& plan) {
  if constexpr (Words < max_source_words) {
    if (plan.word_count > Words) {
      return make_plain<Words + 1>(std::move(plan));
    }
  }
  return std::make_unique<plain_lanewise<Words>>(std::move(plan));
}

}  // namespace

instruction_ptr build_lanewise(assembly& line, const lanewise_meaning& meaning) {
  lanewise_plan plan = plan_lanewise(line, meaning);
  if (plan.dpp) {
    return std::make_unique<lanewise_instruction>(std::move(plan));
  }
  return make_plain(std::move(plan));
}

void add_lanewise(instruction_set& set, const std::string& name, const lanewise_meaning& meaning) {
  set.add(name, [meaning](assembly& line) { return build_lanewise(line, meaning); });
}

void add_lanewise(instruction_set& set, const std::string& name, const lanewise_meaning& wrapping,
                  const lanewise_meaning& saturating) {
  set.add(name, [wrapping, saturating](assembly& line) {
    return build_lanewise(line, line.take("clamp") ? saturating : wrapping);
  });
}

}  // namespace warp::detail::run
