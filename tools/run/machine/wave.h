#pragma once

#include <array>
#include <bit>
#include <span>
#include <stdexcept>
#include <vector>

#include "run/base.h"
#include "run/machine/mode.h"

namespace warp::detail::run {

class block;
class instruction;

constexpr int max_lanes = 64;
using lane_mask = u64;

/// One vector register: 32 bits for each lane.
struct alignas(64) row : std::array<u32, max_lanes> {};

// Where the named scalar registers are in wave::s. Their encodings differ between generations.
namespace slot {
constexpr int vcc = 106;
constexpr int ttmp = 108;
constexpr int m0 = 124;
constexpr int scc = 125;
constexpr int exec = 126;
constexpr int flat_scratch = 128;
constexpr int discard = 130;  // What is written to `null`, up to 16 words.
constexpr int count = discard + 16;
}  // namespace slot

constexpr int vector_registers = 256;
constexpr int first_accumulator = vector_registers;  // CDNA's a0.
constexpr int spare_register = 2 * vector_registers;

/// Thrown for an instruction, operand or mode that has no meaning here. It stops the run.
class not_modelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class wave_state : u8 { running, sleeping, at_barrier, ended };

struct wave {
  std::array<u32, slot::count> s{};
  int lanes = 0;
  lane_mask all_lanes = 0;
  u64 pc = 0;  ///< Where it goes on after the current straight run of instructions.
  const instruction* current = nullptr;
  wave_state state = wave_state::ended;
  mode_register mode;

  block* owner = nullptr;
  int index = 0;  ///< In its block.
  u64 barriers_signalled = 0;
  u64 awaited_arrivals = 0;  ///< At the grid's barrier, or 0 if it is not there.
  bool has_polled =
      false;  ///< In this turn it read memory in a way that sees other blocks' writes.
  std::vector<u64> return_addresses;
  std::vector<u8> scratch_storage;
  std::span<u8> scratch;  ///< Each lane's stack, one after another.
  int twin = -1;          ///< See checks/twins.h.

  std::array<row, spare_register + 1> v;

  [[nodiscard]] bool is_twin() const { return twin >= 0; }

  [[nodiscard]] u64 read_pair(int first) const { return read_unaligned<u64>(&s[first]); }
  void write_pair(int first, u64 value) { write_unaligned(&s[first], value); }

  [[nodiscard]] lane_mask read_mask(int first) const {
    return lanes == max_lanes ? read_pair(first) : s[first];
  }

  void write_mask(int first, lane_mask mask) {
    if (lanes == max_lanes) {
      write_pair(first, mask);
    } else {
      s[first] = static_cast<u32>(mask);
    }
  }

  [[nodiscard]] lane_mask exec() const { return read_mask(slot::exec); }
  [[nodiscard]] bool scc() const { return s[slot::scc] != 0; }
  void set_scc(bool value) { s[slot::scc] = value ? 1 : 0; }
};

}  // namespace warp::detail::run
