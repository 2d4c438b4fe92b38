#include "run/isa/scalar.h"

namespace warp::detail::run {

scalar_source scalar_source::of(const operand& given, value_type type) {
  if (given.is_vector()) {
    throw not_modelled("a vector register as a scalar source");
  }
  if (given.is_scalar() && given.count < type.words()) {
    throw not_modelled("a register that is narrower than its type");
  }
  return given.is_scalar() ? scalar_source{.index = given.index}
                           : scalar_source{.constant = constant_bits(given, type)};
}

scalar_operands bind_scalar_operands(const assembly& line, bool has_result,
                                     std::initializer_list<value_type> sources,
                                     scalar_rules rules) {
  scalar_operands bound;
  std::size_t next = 0;
  if (has_result) {
    bound.result = line.scalar_result_at(next++);
  }
  std::size_t position = 0;
  for (const value_type type : sources) {
    scalar_source& source = bound.sources.at(position++);
    if (type.kind == value_type::form::flag) {
      source = {.index = slot::scc};
    } else {
      const bool is_result = rules.accumulates && position == sources.size();
      source = scalar_source::of(line.at(is_result ? 0 : next++), type);
    }
  }
  line.expect_operands(next);
  return bound;
}

}  // namespace warp::detail::run
