#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "run/machine/wave.h"
#include "run/targets.h"

namespace warp::detail::run {

struct operand {
  enum class form : u8 { vector, scalar, integer, real, null, off };

  form kind = form::off;
  int index = 0;  ///< In wave::v or wave::s.
  int count = 1;
  i64 integer = 0;
  double real = 0;
  bool is_literal = false;  ///< Stored after the instruction, rather than an inline constant.
  bool high_half = false;
  bool negate = false;
  bool absolute = false;
  bool sign_extend = false;

  static operand constant(i64 value) { return {.kind = form::integer, .integer = value}; }
  static operand scalar(int slot) { return {.kind = form::scalar, .index = slot}; }

  [[nodiscard]] bool is_vector() const { return kind == form::vector; }
  [[nodiscard]] bool is_scalar() const { return kind == form::scalar; }
  [[nodiscard]] bool is_absent() const { return kind == form::off || kind == form::null; }
};

/// One instruction as LLVM prints it. Whoever gives it a meaning must take each of its modifiers;
/// one that is left over means that the instruction is not modelled in this form.
class assembly {
 public:
  /// `encoding` is the instruction's first word, and `end` the address of the next instruction.
  assembly(std::string_view text, const target& device, u32 encoding, u64 end);

  [[nodiscard]] const std::string& mnemonic() const { return mnemonic_; }
  [[nodiscard]] const target& device() const { return *device_; }
  [[nodiscard]] u32 encoding() const { return encoding_; }
  [[nodiscard]] u64 end() const { return end_; }

  /// The 16-bit immediate of the scalar formats. Its text is symbolic, and varies with LLVM.
  [[nodiscard]] u32 immediate() const { return bit_field(encoding_, 0, 16); }

  [[nodiscard]] const operand& at(std::size_t position) const;
  [[nodiscard]] int vector_at(std::size_t position) const;
  /// A scalar register to write, which may be `null`.
  [[nodiscard]] int scalar_result_at(std::size_t position) const;
  void expect_operands(std::size_t count) const;

  bool take(std::string_view name) { return take_text(name).has_value(); }
  /// Takes all of them, and says whether there was any.
  bool take_any(std::initializer_list<std::string_view> names);
  std::optional<std::string> take_text(std::string_view name);
  std::optional<i64> take_number(std::string_view name);
  /// The entries of `name:[a,b,...]`, or none.
  std::vector<int> take_list(std::string_view name);
  /// A list of ones and zeros, with the first as bit 0.
  std::optional<u32> take_bits(std::string_view name);
  /// For instructions whose modifiers only spell out their encoding.
  void take_all() { modifiers_.clear(); }
  void expect_all_taken() const;

  std::vector<operand> operands;

 private:
  struct modifier {
    std::string name;
    std::string value;
  };

  std::string mnemonic_;
  std::vector<modifier> modifiers_;
  const target* device_;
  u32 encoding_;
  u64 end_;
};

}  // namespace warp::detail::run
