// For --compare: notes which store wrote each word of device memory, what kind of number it is, and
// which cross-lane operation fed it.
#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "run/isa/instruction.h"
#include "run/machine/block_memory.h"

namespace warp::detail::run {

class provenance {
 public:
  void start_launch(const launch& work);
  void start_block(std::size_t waves);

  void before_instruction(const wave& w);
  void before_access(const wave& w, const lane_access& access, block_memory& memory);

 private:
  /// What is known of a register's value, in all lanes together.
  struct history {
    enum class state : u8 {
      none,
      wrapped_shift,  // A 32-bit shift by the number of a lane above 31.
      vote,           // A comparison's mask, which is a ballot once it is used as a number.
      crossed,
      shifted_vote,  // A ballot that met a wrapped shift.
    };

    u32 site = 0;
    state reached = state::none;
    number_kind kind = number_kind::integer;

    void merge(const history& other);
  };

  struct wave_history {
    std::array<history, spare_register + 1> vectors;
    std::array<history, slot::count> scalars;
    std::unordered_map<u32, history> stack;
    std::array<std::array<u32, 4>, max_lanes> copied;  // What one of HIP's own kernels has loaded.
  };

  history& history_of(const wave& w, const footprint::registers& range, int offset);
  history of_sources(const wave& w, bool selectors);
  void set_results(const wave& w, const history& value);
  u32 site_here(const wave& w);
  u32 writer_here(const wave& w, const history& value);
  void follow_copy(const wave& w, const lane_access& access, block_memory& memory);

  const launch* work_ = nullptr;
  std::vector<wave_history> waves_;
  std::vector<history> shared_;
  std::unordered_map<u64, u32> sites_;
  std::map<std::array<u64, 2>, u32> writers_;
};

}  // namespace warp::detail::run
