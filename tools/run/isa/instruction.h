#pragma once

#include <memory>
#include <utility>

#include "run/isa/footprint.h"
#include "run/machine/wave.h"

namespace warp::detail::run {

/// A decoded instruction. Its operands and modifiers were read once, when it was made.
class instruction {
 public:
  instruction() = default;
  instruction(const instruction&) = delete;
  instruction& operator=(const instruction&) = delete;
  virtual ~instruction() = default;

  virtual void execute(wave& w) const = 0;

  footprint touches;
  u64 address = 0;
  bool ends_run = false;  ///< It may change wave::pc or wave::state.
};

/// Null for an instruction that only affects timing.
using instruction_ptr = std::unique_ptr<instruction>;

template <class Effect>
instruction_ptr action(Effect effect) {
  struct made final : instruction {
    explicit made(Effect&& given) : run(std::move(given)) {}
    void execute(wave& w) const override { run(w); }
    Effect run;
  };
  return std::make_unique<made>(std::move(effect));
}

/// An action that may jump, wait or end the wave.
template <class Effect>
instruction_ptr control(Effect effect) {
  instruction_ptr made = action(std::move(effect));
  made->ends_run = true;
  return made;
}

}  // namespace warp::detail::run
