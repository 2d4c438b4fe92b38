#pragma once

#include "run/checks/provenance.h"
#include "run/checks/races.h"
#include "run/checks/undefined.h"

namespace warp::detail::run {

/// Everything that watches one block's instructions.
class block_checks {
 public:
  void start_launch(const launch& work, block_memory& memory);
  void start_block(std::size_t waves, int lanes);
  void barrier_passed() { races_.start_period(); }

  void execute(wave& w, const instruction& step) {
    if (traces_) {
      provenance_.before_instruction(w);
    }
    if (checks_) {
      undefined_.before_instruction(w);
    }
    step.execute(w);
    undefined_.after_instruction(w);
    races_.after_instruction(w);
  }

  /// For instructions, once they know their addresses or lanes, and before they write anything.
  void before_access(wave& w, lane_access& access);
  void before_uniform_load(const wave& w, u64 address, u32 bytes) {
    if (traces_ && !w.is_twin()) {
      provenance_.before_uniform_load(w, memory_->writers_at(address, bytes));
    }
  }
  void before_reading_lanes(wave& w, lane_mask inactive, lane_mask missing, row& values) {
    if (checks_) {
      undefined_.before_reading_lanes(w, inactive, missing, values);
    }
  }

 private:
  void check_shared_bounds(const wave& w, const lane_access& access) const;

  const launch* work_ = nullptr;
  block_memory* memory_ = nullptr;
  bool checks_ = false;
  bool traces_ = false;
  bool has_several_waves_ = false;
  race_check races_;
  undefined_value_check undefined_;
  provenance provenance_;
};

}  // namespace warp::detail::run
