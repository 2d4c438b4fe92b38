#include "run/isa/value_type.h"

#include "run/text.h"

namespace warp::detail::run {

using form = value_type::form;

u64 constant_bits(const operand& constant, value_type type) {
  if (constant.kind == operand::form::real) {
    // Only the low element of a pair gets the value, and a 16-bit integer is given a float's bits.
    // LLVM's getInlineEncodingV216 records this; the ISA documents do not.
    if (type.bits == 64) {
      return to_bits(constant.real);
    }
    const auto value = static_cast<float>(constant.real);
    if (type.kind == form::f16) {
      return to_bits(half(value));
    }
    return type.kind == form::bf16 ? to_bits(value) >> 16 : to_bits(value);
  }

  const auto bits = static_cast<u64>(constant.integer);
  if (constant.is_literal && type.bits == 64 && bits >> 32 == 0) {
    if (type.kind == form::f64) {
      return bits << 32;
    }
    if (type.kind == form::signed_integer) {
      return static_cast<u64>(i64{static_cast<i32>(bits)});
    }
  }
  return bits;
}

std::string mnemonic_for(std::string_view pattern, value_type type) {
  std::string letters = type.kind == form::signed_integer ? "i" : "u";
  if (type.is_float()) {
    letters = type.kind == form::bf16 ? "bf" : "f";
  }
  const std::string bits = std::to_string(type.bits);
  std::string name(pattern);
  while (replace_first(name, "%", letters + bits) || replace_first(name, "#", bits)) {
  }
  return name;
}

}  // namespace warp::detail::run
