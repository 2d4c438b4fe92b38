#include "run/checks/block_checks.h"

#include "run/machine/faults.h"

namespace warp::detail::run {

void block_checks::start_launch(const launch& work, block_memory& memory) {
  work_ = &work;
  memory_ = &memory;
  checks_ = work.is_checked;
  traces_ = work.is_traced;
  races_.start_launch(work, memory.shared());
  undefined_.start_launch(work);
  provenance_.start_launch(work);
}

void block_checks::start_block(std::size_t waves, int lanes) {
  has_several_waves_ = waves > 1;
  races_.start_period();
  undefined_.start_block(waves, lanes);
  if (traces_) {
    provenance_.start_block(waves);
  }
}

void block_checks::before_access(wave& w, lane_access& access) {
  if (!w.is_twin()) {
    if (traces_) {
      provenance_.before_access(w, access, *memory_);
    }
    if (checks_ && access.in_shared != 0) {
      check_shared_bounds(w, access);
      if (has_several_waves_) {
        races_.before_access(w, access);
      }
    }
  }
  if (checks_) {
    undefined_.before_access(w, access);
  }
}

void block_checks::check_shared_bounds(const wave& w, const lane_access& access) const {
  if (access.kind == access_kind::load) {
    return;  // Its value is undefined, and is followed as such.
  }
  const lane_mask past =
      access.in_shared & lanes_past(access.offsets, work_->shared_bytes, access.bytes, w.lanes);
  if (past != 0) {
    const int lane = std::countr_zero(past);
    report_fault(w, lane, "shared", [&] {
      return finding{
          .summary = "a store outside the block's shared memory",
          .expected = concat("an offset within its ", work_->shared_bytes, " bytes"),
          .found = concat(access.bytes, " bytes at offset ", static_cast<i32>(access.offsets[lane]),
                          "; a wave has ", w.lanes, " lanes"),
          .remedy =
              "check the index and the launch's dynamic size; an array with a slot for each wave "
              "must suit the narrowest wave"};
    });
  }
}

}  // namespace warp::detail::run
