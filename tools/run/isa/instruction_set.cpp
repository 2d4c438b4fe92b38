#include "run/isa/instruction_set.h"

#include <stdexcept>

namespace warp::detail::run {

instruction_set::instruction_set(target device) : device_(std::move(device)) {
  for (const auto define :
       {define_atomics, define_bitwise, define_comparisons, define_control, define_conversions,
        define_cross_lane, define_division, define_dot_products, define_floating_point,
        define_hardware_registers, define_integers, define_loads_and_stores, define_matrices,
        define_scalar_arithmetic, define_scalar_loads, define_transcendentals}) {
    define(*this);
  }
}

void instruction_set::add(const std::string& name, builder build) {
  if (!builders_.emplace(name, std::move(build)).second) {
    throw std::logic_error(name + " is defined twice");
  }
}

void instruction_set::decode(std::string_view text, u32 encoding, u64 end,
                             std::vector<instruction_ptr>& steps) const {
  constexpr std::string_view dual_issue = " :: ";
  const std::size_t joint = text.find(dual_issue);
  assembly first(text.substr(0, joint), device_, encoding, end);
  if (joint == std::string_view::npos) {
    append(first, steps);
    return;
  }

  // Both halves read before either writes, so the second may need a copy of the first's register.
  assembly second(text.substr(joint + dual_issue.size()), device_, encoding, end);
  const int written = first.vector_at(0);
  bool needs_copy = false;
  for (operand& source : second.operands) {
    if (source.is_vector() && source.index == written) {
      source.index = spare_register;
      needs_copy = true;
    }
  }
  if (needs_copy) {
    assembly copy(concat("v_mov_b32 v", spare_register, ", v", written), device_, encoding, end);
    append(copy, steps);
  }
  append(first, steps);
  append(second, steps);
}

void instruction_set::append(assembly& line, std::vector<instruction_ptr>& steps) const {
  const std::string operation = operation_name(line.mnemonic());
  const auto found = builders_.find(operation);
  if (found == builders_.end()) {
    throw not_modelled("the operation");
  }
  instruction_ptr step = found->second(line);
  line.expect_all_taken();
  if (step) {
    step->touches = footprint::of(line, operation);
    steps.push_back(std::move(step));
  }
}

std::vector<std::string> instruction_set::operations() const {
  std::vector<std::string> names;
  names.reserve(builders_.size());
  for (const auto& entry : builders_) {
    names.push_back(entry.first);
  }
  return names;
}

}  // namespace warp::detail::run
