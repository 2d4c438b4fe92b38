// A scalar instruction is defined by a function of plain values, as in lanewise.h. Here a `bool`,
// whether source, result or flag, is SCC.
#pragma once

#include <array>
#include <utility>

#include "run/isa/instruction_set.h"
#include "run/isa/value_type.h"

namespace warp::detail::run {

/// A scalar register or a constant.
struct scalar_source {
  static constexpr int is_constant = -1;

  int index = is_constant;
  u64 constant = 0;

  static scalar_source of(const operand& given, value_type type);

  template <class T>
  [[nodiscard]] T read(const wave& w) const {
    if (index == is_constant) {
      return from_bits<T>(static_cast<word_for<T>>(constant));
    }
    return from_bits<T>(read_unaligned<word_for<T>>(&w.s[index]));
  }
};

template <class T>
void write_scalar(wave& w, int index, T value) {
  write_unaligned(&w.s[index], to_bits(value));
}

struct scalar_rules {
  bool accumulates = false;  ///< The result register is also the last source.
};

struct scalar_operands {
  int result = slot::discard;
  std::array<scalar_source, 3> sources{};
};

scalar_operands bind_scalar_operands(const assembly& line, bool has_result,
                                     std::initializer_list<value_type> sources, scalar_rules rules);

template <class Function, class Signature = decltype(&Function::operator())>
class scalar_instruction;

template <class Function, class Owner, class Result, class... Sources>
class scalar_instruction<Function, Result (Owner::*)(Sources...) const> final : public instruction {
 public:
  scalar_instruction(const assembly& line, scalar_rules rules)
      : operands_(bind_scalar_operands(line, !std::is_same_v<Result, bool>, {type_of<Sources>()...},
                                       rules)) {}

  void execute(wave& w) const override {
    const Result result = compute(w, std::index_sequence_for<Sources...>{});
    if constexpr (std::is_same_v<Result, bool>) {
      w.set_scc(result);
    } else if constexpr (result_parts<Result>::has_flag) {
      write_scalar(w, operands_.result, result.value);
      w.set_scc(result.flag);
    } else {
      write_scalar(w, operands_.result, result);
    }
  }

 private:
  template <std::size_t... Index>
  [[nodiscard]] Result compute(const wave& w, std::index_sequence<Index...> /*sources*/) const {
    return Function{}(operands_.sources[Index].template read<Sources>(w)...);
  }

  scalar_operands operands_;
};

template <class Function>
void scalar(instruction_set& set, const std::string& name, Function /*stateless*/,
            scalar_rules rules = {}) {
  set.add(name, [rules](assembly& line) -> instruction_ptr {
    return std::make_unique<scalar_instruction<Function>>(line, rules);
  });
}

template <class Function, class Signature = decltype(&Function::operator())>
struct testing_nonzero;

template <class Function, class Owner, class Result, class... Sources>
struct testing_nonzero<Function, Result (Owner::*)(Sources...) const> {
  flagged<Result> operator()(Sources... sources) const {
    const Result value = Function{}(sources...);
    return {value, value != 0};
  }
};

/// The same function, which also sets SCC if its result is not zero.
template <class Function>
constexpr testing_nonzero<Function> sets_scc(Function /*stateless*/) {
  return {};
}

}  // namespace warp::detail::run
