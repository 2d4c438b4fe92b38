// Reads the operands and modifiers of every vector encoding: VOP1 to VOP3, VOP3P, VOPD, SDWA, DPP.
#include "run/isa/lanewise_plan.h"

#include "run/text.h"

namespace warp::detail::run {
namespace {

using form = value_type::form;
using selection = source_word::selection;

struct field {
  u8 shift;
  u8 width;
};

/// Takes an SDWA selector such as src0_sel:BYTE_2.
std::optional<field> take_field(assembly& line, std::string_view name) {
  const std::optional<std::string> text = line.take_text(name);
  if (!text || *text == "DWORD") {
    return text ? std::optional(field{.shift = 0, .width = 32}) : std::nullopt;
  }
  const u8 width = text->starts_with("BYTE_") ? 8 : 16;
  return field{.shift = static_cast<u8>(width * (text->back() - '0')), .width = width};
}

/// The modifiers that have a bit for each source.
struct source_bits {
  u32 op_sel = 0;
  u32 op_sel_hi = 0;
  u32 neg_lo = 0;
  u32 neg_hi = 0;
};

class planner {
 public:
  planner(assembly& line, const lanewise_meaning& meaning) : line_(line), meaning_(meaning) {}

  lanewise_plan plan() && {
    plan_.meaning = meaning_;
    plan_.loop = meaning_.loop;
    const std::vector<operand> sources = take_operands();
    take_source_bits();
    for (int position = 0; position < meaning_.source_count; ++position) {
      add_source(sources[position], position);
    }
    plan_result_field();
    plan_result_arithmetic();
    if (const std::optional<dpp_pattern> pattern = take_dpp(line_)) {
      plan_.dpp = std::make_unique<dpp_pattern>(*pattern);
    }
    plan_.mode_departures = relevant_departures();
    const result_plan& result = plan_.result;
    plan_.writes_in_place = result.vector != result_plan::nowhere && !plan_.dpp &&
                            result.shift == 0 && !result.keeps_other_bits && !result.extends_sign &&
                            result.width >= std::min<int>(meaning_.result.total_bits(), 32) &&
                            !result.clamps && result.scale == 1;
    return std::move(plan_);
  }

 private:
  [[nodiscard]] bool is_scalar_unit() const {
    return line_.mnemonic().starts_with("s_") || line_.mnemonic().starts_with("v_s_");
  }
  [[nodiscard]] bool is_gfx9() const { return line_.device().family->isa == generation::gfx9; }

  /// Plans the results' registers, and gives the sources, with those that the text leaves out.
  std::vector<operand> take_operands() {
    result_plan& result = plan_.result;
    std::size_t next = 0;
    if (meaning_.result.kind != form::none) {
      if (is_scalar_unit()) {
        result.scalar = line_.scalar_result_at(next++);
      } else {
        result.vector = line_.vector_at(next++);
      }
    }
    if (meaning_.has_flag) {
      result.writes_exec = contains(line_.mnemonic(), "_cmpx_");
      if (is_scalar_unit()) {
        result.mask = slot::scc;
      } else if (!result.writes_exec || is_gfx9()) {
        result.mask = line_.scalar_result_at(next++);
      }
    }

    std::vector<operand> sources;
    for (int position = 0; position < meaning_.source_count; ++position) {
      const form kind = meaning_.sources[position].kind;
      if (kind == form::lane) {
        sources.emplace_back();
      } else if (meaning_.rules.accumulates && position == meaning_.source_count - 1) {
        sources.push_back(line_.at(0));
      } else if (kind == form::flag && next == line_.operands.size()) {
        sources.push_back(operand::scalar(slot::vcc));
      } else {
        sources.push_back(line_.at(next++));
      }
    }
    line_.expect_operands(next);
    return sources;
  }

  void take_source_bits() {
    const bool is_packed = meaning_.sources[0].is_pair;
    const std::vector<int> op_sel = line_.take_list("op_sel");
    for (std::size_t position = 0; position < op_sel.size(); ++position) {
      bits_.op_sel |= static_cast<u32>(op_sel[position]) << position;
    }
    // Where the result has an entry, it is the last.
    const bool has_result_entry = !meaning_.rules.mixes_precision && !op_sel.empty() &&
                                  meaning_.result.kind != form::none &&
                                  meaning_.result.total_bits() <= 16;
    if (has_result_entry && op_sel.back() != 0) {
      result_in_high_half_ = true;
      bits_.op_sel &= ~(1U << (op_sel.size() - 1));
    }
    if (is_packed || meaning_.rules.mixes_precision) {
      bits_.op_sel_hi = line_.take_bits("op_sel_hi").value_or(is_packed ? ~0U : 0U);
    }
    if (is_packed) {
      bits_.neg_lo = line_.take_bits("neg_lo").value_or(0);
      bits_.neg_hi = line_.take_bits("neg_hi").value_or(0);
    }
  }

  void add_source(operand given, int position) {
    const value_type type = meaning_.sources[position];
    const bool is_accumulator = meaning_.rules.accumulates && position == meaning_.source_count - 1;
    given.high_half |= is_accumulator ? result_in_high_half_ : has_bit(bits_.op_sel, position);
    if (type.is_pair) {
      add_pair(given, type, position);
      return;
    }
    given.negate ^= has_bit(bits_.neg_lo, position);
    if (type.bits == 64) {
      add_word(source_word::of(given, type, 0));
      add_word(with_sign(source_word::of(given, type, 1), given, 0x80000000));
      return;
    }

    const bool widens = meaning_.rules.mixes_precision && has_bit(bits_.op_sel_hi, position);
    source_word word = source_word::of(given, widens ? type_of<half>() : type);
    std::optional<field> part =
        position < 2 ? take_field(line_, position == 0 ? "src0_sel" : "src1_sel") : std::nullopt;
    if (const std::optional<i64> byte =
            type.bits == 8 ? line_.take_number("byte_sel") : std::nullopt) {
      part = field{.shift = static_cast<u8>(8 * *byte), .width = 8};
    }
    if (widens) {
      word.select = selection::widened_half;
      word.shift = given.high_half ? 16 : 0;
    } else if (given.high_half && type.bits == 16) {
      part = field{.shift = 16, .width = 16};
    } else if (given.high_half && !meaning_.rules.mixes_precision) {
      throw not_modelled("op_sel on a source that is not 16 bits wide");
    }
    if (part && part->width < 32) {
      word.select = given.sign_extend ? selection::signed_field : selection::field;
      word.shift = part->shift;
      word.width = part->width;
    }
    add_word(with_sign(word, given, 1U << (type.bits - 1)));
  }

  void add_pair(const operand& given, value_type type, int position) {
    const bool low_from_high = given.high_half;
    const bool high_from_high = has_bit(bits_.op_sel_hi, position);
    const u32 negate_low = bit_field(bits_.neg_lo, position, 1);
    const u32 negate_high = bit_field(bits_.neg_hi, position, 1);
    if (type.bits == 32) {
      source_word low = source_word::of(given, type, low_from_high ? 1 : 0);
      source_word high = source_word::of(given, type, high_from_high ? 1 : 0);
      low.flip = negate_low << 31;
      high.flip = negate_high << 31;
      add_word(low);
      add_word(high);
      return;
    }
    source_word word = with_sign(source_word::of(given, type), given, 0x80008000);
    if (low_from_high || !high_from_high) {
      word.select = selection::halves;
      word.shift = low_from_high ? 16 : 0;
      word.high_shift = high_from_high ? 16 : 0;
    }
    word.flip ^= negate_low << 15 | negate_high << 31;
    add_word(word);
  }

  static source_word with_sign(source_word word, const operand& given, u32 sign) {
    word.keep = given.absolute ? ~sign : ~0U;
    word.flip = given.negate ? sign : 0;
    return word;
  }

  void add_word(source_word word) {
    word.settle();
    plan_.words.at(plan_.word_count++) = word;
  }

  void plan_result_field() {
    result_plan& result = plan_.result;
    const int bits = meaning_.result.total_bits();
    if (const std::optional<field> part = take_field(line_, "dst_sel")) {
      const std::string unused = line_.take_text("dst_unused").value_or("");
      result.shift = part->shift;
      result.width = part->width;
      result.keeps_other_bits = unused == "UNUSED_PRESERVE" && part->width < 32;
      result.extends_sign = unused == "UNUSED_SEXT" && part->width < 32;
    } else if (bits == 8) {
      // gfx12 names the byte. gfx9 has it in op_sel's last two entries.
      const i64 byte =
          line_.take_number("byte_sel")
              .value_or(bit_field(bits_.op_sel, 2, 1) + (result_in_high_half_ ? 2 : 0));
      result.shift = static_cast<u8>(8 * byte);
      result.width = 8;
      result.keeps_other_bits = true;
    } else if (bits == 16 && result.vector != result_plan::nowhere) {
      const bool is_high =
          result_in_high_half_ || line_.at(0).high_half || meaning_.rules.writes_high_half;
      result.shift = is_high ? 16 : 0;
      result.width = 16;
      result.keeps_other_bits =
          is_high || !is_gfx9() ||
          (meaning_.rules.keeps_high_half && !contains(line_.mnemonic(), "_legacy_"));
    }
  }

  void plan_result_arithmetic() {
    if (meaning_.result.is_float()) {
      plan_.result.clamps = line_.take("clamp");
      plan_.result.scale = static_cast<float>(line_.take_number("mul").value_or(1)) /
                           static_cast<float>(line_.take_number("div").value_or(1));
    }
  }

  [[nodiscard]] u32 relevant_departures() const {
    u32 departures = mode_register::indexes_registers;
    if (meaning_.rules.ignores_modes) {
      return departures;
    }
    for (const value_type type : meaning_.sources) {
      departures |= type.kind == form::f32 ? mode_register::flushes_f32 : 0;
      departures |=
          type.kind == form::f16 || type.kind == form::f64 ? mode_register::flushes_f16_f64 : 0;
    }
    const form result = meaning_.result.kind;
    if (result == form::f32) {
      departures |= mode_register::flushes_f32 | mode_register::rounds_f32;
    } else if (result == form::f16 || result == form::f64) {
      departures |= mode_register::flushes_f16_f64 | mode_register::rounds_f16_f64;
    }
    const bool gives_fp8 = contains(line_.mnemonic(), "8_f32");
    return departures | (result == form::f16 || gives_fp8 ? mode_register::saturates_f16 : 0);
  }

  assembly& line_;
  const lanewise_meaning& meaning_;
  lanewise_plan plan_;
  source_bits bits_;
  bool result_in_high_half_ = false;
};

}  // namespace

lanewise_plan plan_lanewise(assembly& line, const lanewise_meaning& meaning) {
  return planner(line, meaning).plan();
}

}  // namespace warp::detail::run
