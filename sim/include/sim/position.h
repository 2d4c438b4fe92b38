// Where a GPU thread is in its program. Translated code keeps a frame for each call and loop that
// it is in. Lanes whose frames all agree are together, as under one execution mask, and comparing
// frames from the outermost inwards tells which lanes are behind.
#pragma once

#include <cstdint>

namespace warp::sim::detail {

struct frame;

// Out of line, which halves the time that it takes to compile a deep nest of small functions.
void push_loop(frame* entered) noexcept;
void push_call(frame* entered, const char* file, std::uint32_t number, bool is_counted) noexcept;
void pop_frame(const frame* left) noexcept;

/// Waits for the lanes of this wave that are behind. Does nothing in host code.
void converge() noexcept;

/// A literal type that does nothing at compile time, so constexpr functions stay constexpr.
struct frame {
  frame* outer;
  const char* file;     ///< Of a function; null for the other kinds.
  std::uint64_t turn;   ///< A loop's iteration, or a call's rank in its statement.
  std::uint64_t place;  ///< The statement's number above its line.
  std::uint32_t calls;  ///< The statement's calls so far to functions with collectives.
  std::uint32_t depth;

  [[gnu::always_inline]] constexpr void enter_loop() noexcept {
    if (!__builtin_is_constant_evaluated()) {
      push_loop(this);
    }
  }

  /// A call that only some lanes make. It sorts before the statement's next common call.
  [[gnu::always_inline]] constexpr void enter_branch(std::uint32_t number) noexcept {
    if (!__builtin_is_constant_evaluated()) {
      push_call(this, nullptr, number, false);
    }
  }

  /// Calls are counted as they happen, because C++ leaves the order of most operands open.
  [[gnu::always_inline]] constexpr void enter_function(
      bool has_collectives, const char* source = __builtin_FILE(),
      std::uint32_t line = __builtin_LINE()) noexcept {
    if (!__builtin_is_constant_evaluated()) {
      push_call(this, source, line, has_collectives);
    }
  }

  [[gnu::always_inline]] constexpr frame& at(std::uint64_t statement, std::uint32_t line) {
    place = statement << 32 | line;
    calls = 0;
    return *this;
  }

  [[gnu::always_inline]] constexpr frame& next_turn(std::uint32_t line) {
    ++turn;
    return at(0, line);
  }

  [[nodiscard]] constexpr std::uint32_t line() const { return static_cast<std::uint32_t>(place); }

  // NOLINTNEXTLINE(readability-convert-member-functions-to-static): it ends a chain of calls.
  constexpr void in_step() const {
    if (!__builtin_is_constant_evaluated()) {
      converge();
    }
  }

  /// Holds a value back until the whole wave has loaded its own.
  template <class T>
  constexpr T loaded(std::uint64_t statement, T value) {
    at(statement, line()).in_step();
    return value;
  }
};

}  // namespace warp::sim::detail

/// Global, because the cleanup attribute takes only a plain name.
[[gnu::always_inline]] constexpr void warpsafe_sim_leave(warp::sim::detail::frame* left) noexcept {
  if (!__builtin_is_constant_evaluated()) {
    warp::sim::detail::pop_frame(left);
  }
}
