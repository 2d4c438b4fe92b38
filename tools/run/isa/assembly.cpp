#include "run/isa/assembly.h"

#include <algorithm>
#include <map>

#include "run/machine/apertures.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

using form = operand::form;

/// Splits at spaces and commas, but not inside brackets.
std::vector<std::string_view> words_of(std::string_view text) {
  std::vector<std::string_view> words;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at <= text.size(); ++at) {
    const char letter = at < text.size() ? text[at] : ' ';
    depth += letter == '[' || letter == '(' ? 1 : 0;
    depth -= letter == ']' || letter == ')' ? 1 : 0;
    if (at == text.size() || (depth == 0 && (letter == ' ' || letter == '\t' || letter == ','))) {
      if (at > start) {
        words.push_back(text.substr(start, at - start));
      }
      start = at + 1;
    }
  }
  return words;
}

bool unwrap(std::string_view& word, std::string_view open, std::string_view close) {
  return word.size() > open.size() + close.size() && word.ends_with(close) &&
         strip_prefix(word, open) && strip_suffix(word, close);
}

std::optional<i64> parse_integer(std::string_view word) {
  const bool negative = strip_prefix(word, "-");
  const int base = strip_prefix(word, "0x") ? 16 : 10;
  const std::optional<u64> magnitude = parse_number<u64>(word, base);
  if (!magnitude) {
    return std::nullopt;
  }
  return static_cast<i64>(negative ? 0 - *magnitude : *magnitude);
}

std::optional<operand> parse_name(std::string_view word) {
  const auto both = [](int first) {
    return operand{.kind = form::scalar, .index = first, .count = 2};
  };
  static const auto& names = *new std::map<std::string_view, operand>{
      {"vcc", both(slot::vcc)},
      {"vcc_lo", operand::scalar(slot::vcc)},
      {"vcc_hi", operand::scalar(slot::vcc + 1)},
      {"exec", both(slot::exec)},
      {"exec_lo", operand::scalar(slot::exec)},
      {"exec_hi", operand::scalar(slot::exec + 1)},
      {"flat_scratch", both(slot::flat_scratch)},
      {"flat_scratch_lo", operand::scalar(slot::flat_scratch)},
      {"flat_scratch_hi", operand::scalar(slot::flat_scratch + 1)},
      {"m0", operand::scalar(slot::m0)},
      {"src_scc", operand::scalar(slot::scc)},
      {"src_shared_base", operand::constant(shared_aperture)},
      {"src_private_base", operand::constant(private_aperture)},
      {"null", {.kind = form::null}},
      {"off", {.kind = form::off}},
  };
  const auto found = names.find(word);
  return found == names.end() ? std::nullopt : std::optional(found->second);
}

/// Reads `v3`, `v3.h`, `s[4:7]` and the like.
std::optional<operand> parse_register(std::string_view word) {
  operand parsed{.kind = form::scalar};
  if (strip_prefix(word, "ttmp")) {
    parsed.index = slot::ttmp;
  } else if (strip_prefix(word, "a")) {
    parsed = {.kind = form::vector, .index = first_accumulator};
  } else if (strip_prefix(word, "v")) {
    parsed.kind = form::vector;
  } else if (!strip_prefix(word, "s")) {
    return std::nullopt;
  }
  parsed.high_half = strip_suffix(word, ".h");
  strip_suffix(word, ".l");
  unwrap(word, "[", "]");
  const std::optional<int> first = parse_number<int>(word.substr(0, word.find(':')));
  const std::optional<int> last = parse_number<int>(word.substr(word.find(':') + 1));
  if (!first || !last) {
    return std::nullopt;
  }
  parsed.index += *first;
  parsed.count = *last - *first + 1;
  return parsed;
}

std::optional<operand> parse_value(std::string_view word) {
  const bool marked_literal = unwrap(word, "lit(", ")");
  if (const std::optional<i64> integer = parse_integer(word)) {
    return operand{.kind = form::integer,
                   .integer = *integer,
                   .is_literal = marked_literal || word.starts_with("0x")};
  }
  if (const std::optional<double> real = parse_number<double>(word)) {
    return operand{.kind = form::real, .real = *real};
  }
  const std::optional<operand> named = parse_name(word);
  return named ? named : parse_register(word);
}

std::optional<operand> parse_operand(std::string_view word) {
  if (const std::optional<operand> plain = parse_value(word)) {
    return plain;
  }
  const bool negate = unwrap(word, "neg(", ")") || strip_prefix(word, "-");
  const bool absolute = unwrap(word, "|", "|") || unwrap(word, "abs(", ")");
  const bool sign_extend = unwrap(word, "sext(", ")");
  std::optional<operand> parsed = parse_value(word);
  if (parsed) {
    parsed->negate = negate;
    parsed->absolute = absolute;
    parsed->sign_extend = sign_extend;
  }
  return parsed;
}

}  // namespace

assembly::assembly(std::string_view text, const target& device, u32 encoding, u64 end)
    : device_(&device), encoding_(encoding), end_(end) {
  for (const std::string_view word : words_of(text)) {
    if (mnemonic_.empty()) {
      mnemonic_ = word;
    } else if (const std::optional<operand> parsed = parse_operand(word)) {
      operands.push_back(*parsed);
    } else {
      const std::size_t colon = std::min(word.find(':'), word.size());
      modifiers_.push_back({.name = std::string(word.substr(0, colon)),
                            .value = std::string(word.substr(std::min(colon + 1, word.size())))});
    }
  }
}

const operand& assembly::at(std::size_t position) const {
  if (position >= operands.size()) {
    expect_all_taken();  // An operand of an unknown kind was taken for a modifier.
    throw not_modelled("too few operands");
  }
  return operands[position];
}

int assembly::vector_at(std::size_t position) const {
  if (!at(position).is_vector()) {
    throw not_modelled(concat("operand ", position + 1, " is not a vector register"));
  }
  return at(position).index;
}

int assembly::scalar_result_at(std::size_t position) const {
  if (at(position).kind == form::null) {
    return slot::discard;
  }
  if (!at(position).is_scalar()) {
    throw not_modelled(concat("operand ", position + 1, " is not a scalar register"));
  }
  return at(position).index;
}

void assembly::expect_operands(std::size_t count) const {
  if (operands.size() != count) {
    throw not_modelled(concat(operands.size(), " known operands in place of ", count));
  }
}

std::optional<std::string> assembly::take_text(std::string_view name) {
  const auto found = std::ranges::find(modifiers_, name, &modifier::name);
  if (found == modifiers_.end()) {
    return std::nullopt;
  }
  std::string value = std::move(found->value);
  modifiers_.erase(found);
  return value;
}

bool assembly::take_any(std::initializer_list<std::string_view> names) {
  return std::ranges::count_if(names, [&](std::string_view name) { return take(name); }) != 0;
}

std::optional<i64> assembly::take_number(std::string_view name) {
  const std::optional<std::string> text = take_text(name);
  const std::optional<i64> number = text ? parse_integer(*text) : std::nullopt;
  if (text && !number) {
    throw not_modelled(concat("the value of ", name));
  }
  return number;
}

std::vector<int> assembly::take_list(std::string_view name) {
  const std::string text = take_text(name).value_or("");
  std::vector<int> entries;
  for (const std::string_view word : split(text, "[],")) {
    const std::optional<int> entry = parse_number<int>(word);
    if (!entry) {
      throw not_modelled(concat("the value of ", name));
    }
    entries.push_back(*entry);
  }
  return entries;
}

std::optional<u32> assembly::take_bits(std::string_view name) {
  const std::vector<int> entries = take_list(name);
  u32 bits = 0;
  for (std::size_t position = 0; position < entries.size(); ++position) {
    bits |= static_cast<u32>(entries[position]) << position;
  }
  return entries.empty() ? std::nullopt : std::optional(bits);
}

void assembly::expect_all_taken() const {
  if (!modifiers_.empty()) {
    throw not_modelled("its " + modifiers_.front().name);
  }
}

}  // namespace warp::detail::run
