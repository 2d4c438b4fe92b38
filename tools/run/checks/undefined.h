// Libraries read unwritten shared memory and inactive lanes all the time, and then discard the
// value. So such a value is followed, and reported only if it changes what the kernel does.
// Following it needs no rule for each instruction: twins of the wave, given other undefined values,
// execute the same instruction, and the results are compared. A report therefore shows a real
// dependence.
#pragma once

#include <optional>

#include "run/checks/twins.h"
#include "run/machine/block_memory.h"

namespace warp::detail::run {

class undefined_value_check {
 public:
  void start_launch(const launch& work);
  void start_block(std::size_t waves, int lanes);

  void before_instruction(wave& w) {
    if (waves_[w.index].affect(w, w.current->touches)) [[unlikely]] {
      follow(w);
    }
  }

  void after_instruction(const wave& w) {
    if (have_twins_run_) [[unlikely]] {
      settle(w);
    }
  }

  /// These hear from the wave and from its twins, before any register is written.
  void before_access(wave& w, lane_access& access);
  void before_reading_lanes(wave& w, lane_mask inactive, lane_mask missing, row& values);

 private:
  enum class cause : u8 { unwritten, out_of_range, inactive_lane, missing_lane };

  struct origin {
    cause why;
    std::vector<u64> stack;
  };

  /// What a twin's memory instruction did, in place of doing it.
  struct rehearsal {
    lane_mask lanes;
    lane_mask outside;
    std::array<u64, max_lanes> addresses;
    alignas(16) std::array<std::array<u8, lane_access::max_bytes>, max_lanes> bytes;
  };

  struct shadowed {
    twin_memory* memory;  // Null for global memory.
    u64 offset;
  };

  void follow(wave& w);
  void run_twins(const wave& w);
  void settle(const wave& w);
  origin_id origin_here(const wave& w, cause why);
  [[nodiscard]] origin_id current_origin(const wave& w, lane_mask lanes) const;
  shadowed shadow_of(const wave& w, const lane_access& access, int lane);
  bool loads_undefined(const wave& w, const lane_access& access);
  void rehearse(const wave& twin, lane_access& access);
  void judge_access(const wave& w, const lane_access& access);
  void report(const wave& w, int lane, const std::string& reaches);

  const launch* work_ = nullptr;
  twin_memory shared_;
  std::vector<twins> waves_;
  std::vector<origin> origins_;

  // Of the current instruction.
  bool is_access_affected_ = false;
  bool have_twins_run_ = false;
  bool has_reported_ = false;
  std::optional<origin_id> new_origin_;
  int accesses_judged_ = 0;
  int accesses_rehearsed_ = 0;
  rehearsal snapshot_;  // Of global memory, which other blocks may change between two looks.
  std::array<std::array<rehearsal, 2>, twin_count + 1> rehearsals_;
};

}  // namespace warp::detail::run
