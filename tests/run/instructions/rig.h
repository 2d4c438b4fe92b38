// Runs a few lines of real assembly on one wave, and compares everything that they could have
// changed with what a case says should happen.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "run/machine/wave.h"
#include "run/targets.h"

namespace warp::test {

using namespace detail::run;

constexpr int memory_bytes = 4096;
constexpr int stack_bytes = 64;

/// All of it starts as seeded noise. EXEC is full in half of the trials.
struct state {
  const target* device = nullptr;
  int lanes = 0;
  std::array<std::array<u32, max_lanes>, 98> v{};
  std::array<u32, 32> s{};
  u64 vcc = 0;
  u64 exec = 0;
  u32 m0 = 0;
  bool scc = false;
  u64 global_address = 0;
  std::array<u8, memory_bytes> global{};
  std::array<u8, memory_bytes> shared{};
  std::array<u8, stack_bytes * max_lanes> stack{};

  [[nodiscard]] bool is(generation isa) const { return device->family->isa == isa; }
  [[nodiscard]] bool is_active(int lane) const { return has_bit(exec, lane); }
  [[nodiscard]] u64 all_lanes() const { return ~u64{0} >> (64 - lanes); }

  [[nodiscard]] u64 v64(int first, int lane) const {
    return v[first][lane] | u64{v[first + 1][lane]} << 32;
  }
  void set_v64(int first, int lane, u64 value) {
    v[first][lane] = static_cast<u32>(value);
    v[first + 1][lane] = static_cast<u32>(value >> 32);
  }
  [[nodiscard]] u64 s64(int first) const { return read_unaligned<u64>(&s[first]); }
  void set_s64(int first, u64 value) { write_unaligned(&s[first], value); }

  /// A lane mask takes one scalar register at 32 lanes, and two at 64.
  void set_mask(int first, u64 mask) { std::memcpy(&s[first], &mask, lanes / 8); }

  void each_active(const std::function<void(int lane)>& body) const {
    for (int lane = 0; lane < lanes; ++lane) {
      if (is_active(lane)) {
        body(lane);
      }
    }
  }
};

using noise = std::mt19937_64;

struct instruction_case {
  /// Spellings separated by "|", and lines by ";". Each runs on every chip whose assembler takes
  /// it. VCC and MASK stand for vcc and s[20:21] at the chip's width.
  std::string text;
  /// Turns the state before into the state after. It may look at `actual` to allow for rounding.
  std::function<void(state& expected, const state& actual)> expect;
  std::function<void(state&, noise&)> prepare{};
  int trials = 8;
  generation last_generation = generation::gfx12;
};

/// Made during static initialisation, by one `family` in each file.
std::vector<instruction_case>& all_cases();

struct family {
  explicit family(void (*define)()) noexcept { define(); }
};

inline void add(const std::string& text, const std::function<void(state&)>& expect,
                const std::function<void(state&, noise&)>& prepare = {}) {
  all_cases().push_back({.text = text,
                         .expect = [expect](state& expected, const state&) { expect(expected); },
                         .prepare = prepare});
}

/// The cases that one chip's assembler takes, loaded as a code object.
class rig {
 public:
  rig(const std::string& chip, const std::vector<instruction_case>& cases);
  rig(const rig&) = delete;
  rig& operator=(const rig&) = delete;
  ~rig();

  /// Gives a description of each spelling that went wrong.
  std::vector<std::string> run();

  [[nodiscard]] std::set<const instruction_case*> accepted() const;
  [[nodiscard]] std::set<std::string> operations_used() const;
  [[nodiscard]] std::vector<std::string> operations_defined() const;

 private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace warp::test
