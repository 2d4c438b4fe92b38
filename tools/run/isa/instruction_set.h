#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "run/isa/assembly.h"
#include "run/isa/instruction.h"

namespace warp::detail::run {

/// The meaning of every modelled operation of one target, under one name for all its spellings.
class instruction_set {
 public:
  using builder = std::function<instruction_ptr(assembly&)>;

  explicit instruction_set(target device);

  [[nodiscard]] const target& device() const { return device_; }

  void add(const std::string& name, builder build);

  /// Appends what one line of disassembly does: no step, one, or several for dual issue.
  /// Throws not_modelled.
  void decode(std::string_view text, u32 encoding, u64 end,
              std::vector<instruction_ptr>& steps) const;

  [[nodiscard]] std::vector<std::string> operations() const;

 private:
  void append(assembly& line, std::vector<instruction_ptr>& steps) const;

  target device_;
  std::map<std::string, builder, std::less<>> builders_;
};

/// The name under which an instruction is defined, whatever its generation and encoding.
std::string operation_name(std::string_view mnemonic);

// One for each file in families/.
void define_atomics(instruction_set& set);
void define_bitwise(instruction_set& set);
void define_comparisons(instruction_set& set);
void define_control(instruction_set& set);
void define_conversions(instruction_set& set);
void define_cross_lane(instruction_set& set);
void define_division(instruction_set& set);
void define_dot_products(instruction_set& set);
void define_floating_point(instruction_set& set);
void define_hardware_registers(instruction_set& set);
void define_integers(instruction_set& set);
void define_loads_and_stores(instruction_set& set);
void define_matrices(instruction_set& set);
void define_scalar_arithmetic(instruction_set& set);
void define_scalar_loads(instruction_set& set);
void define_transcendentals(instruction_set& set);

}  // namespace warp::detail::run
