#include "run/machine/block.h"

#include "run/machine/code_object.h"
#include "run/machine/faults.h"
#include "run/machine/wave_start.h"

namespace warp::detail::run {
namespace {

// In straight runs. Longer turns are kinder to the host's cache; shorter ones end a wait sooner.
constexpr u32 turn_length = 512;
constexpr u32 slice_length = 16 * turn_length;

}  // namespace

void block::start_launch(const launch& work) {
  work_ = &work;
  memory.start_launch(work);
  is_watched_ = work.is_checked || work.is_traced;
  if (is_watched_) {
    checks_.start_launch(work, memory);
  }
}

void block::start(u64 linear_id) {
  for (int axis = 0; axis < 3; ++axis) {
    id_[axis] = static_cast<u32>(linear_id % work_->blocks_along(axis));
    linear_id /= work_->blocks_along(axis);
    threads_[axis] = std::min(work_->block_threads[axis],
                              work_->grid_threads[axis] - id_[axis] * work_->block_threads[axis]);
  }
  const int lanes = work_->code->descriptor.lanes();
  wave_count_ = round_up(u64{threads_[0]} * threads_[1] * threads_[2], lanes) / lanes;
  live_waves_ = wave_count_;
  waves_at_barrier_ = 0;
  barriers_passed_ = 0;
  repetition_.restart();
  slices_to_stay_stuck_ = 0;
  if (is_watched_) {
    checks_.start_block(wave_count_, lanes);
  }
  while (waves_.size() < wave_count_) {
    waves_.push_back(std::make_unique_for_overwrite<wave>());
  }
  for (std::size_t index = 0; index < wave_count_; ++index) {
    wave& w = *waves_[index];
    w.owner = this;
    w.index = static_cast<int>(index);
    try {
      start_wave(w, *work_, id_, threads_);
    } catch (const not_modelled& reason) {
      stop(w, reason);
    }
  }
}

block::outcome block::run_slice() {
  const u64 stored_before = memory.counts.bytes_stored;
  const std::size_t live_before = live_waves_;
  const u64 loaded_before = memory.counts.bytes_loaded;
  bool has_polled = false;
  bool has_slept = false;
  bool is_awake = true;
  for (u32 runs = 0; runs < slice_length && is_awake;) {
    is_awake = false;
    for (std::size_t index = 0; index < wave_count_; ++index) {
      wave& w = *waves_[index];
      if (w.state == wave_state::ended ||
          (w.state == wave_state::at_barrier && w.barriers_signalled > barriers_passed_)) {
        continue;
      }
      runs += take_turn(w);
      has_polled |= w.has_polled;
      has_slept |= w.state == wave_state::sleeping;
      is_awake |= w.state != wave_state::sleeping;
    }
    if (live_waves_ == 0) {
      return outcome::ended;
    }
  }
  if (memory.counts.bytes_stored != stored_before || live_waves_ != live_before) {
    repetition_.restart();
    slices_to_stay_stuck_ = 0;
    return outcome::worked;
  }
  if (work_->is_checked &&
      is_going_round(has_polled || memory.counts.bytes_loaded != loaded_before)) {
    return memory.has_seen_host_memory ? outcome::waited : outcome::stuck;
  }
  return has_polled || has_slept ? outcome::waited : outcome::worked;
}

bool block::is_going_round(bool has_read_memory) {
  has_read_in_this_round_ |= has_read_memory;
  if (repetition_.repeats(std::span(waves_).first(wave_count_), memory.shared())) {
    if (!has_read_in_this_round_) {
      give_up();
    }
    slices_to_stay_stuck_ = repetition_check::longest_round;
  } else if (repetition_.has_just_looked()) {
    has_read_in_this_round_ = false;
  }
  slices_to_stay_stuck_ -= slices_to_stay_stuck_ != 0 ? 1 : 0;
  return slices_to_stay_stuck_ != 0;
}

void block::give_up() const {
  const auto waves = std::span(waves_).first(wave_count_);
  const auto count = [&](wave_state state) {
    return std::ranges::count(waves, state, &wave::state);
  };
  const auto looping = std::ranges::min_element(waves, {}, &wave::state);
  const auto waiting = std::ranges::find(waves, wave_state::at_barrier, &wave::state);
  report_fault(**looping, whole_wave, "deadlock", [&] {
    finding fault{
        .summary = "a loop that can never end",
        .expected = "another wave or block to change what it waits for",
        .found = concat("the same state again and again; of ", wave_count_, " waves of ",
                        (*looping)->lanes, " lanes, ", count(wave_state::at_barrier),
                        " wait at a barrier and ", count(wave_state::ended), " have ended"),
        .remedy =
            "count waves with warpSize; lanes of one wave run in step, so one cannot wait for "
            "another"};
    if (waiting != waves.end() && waiting != looping) {
      fault.related = {source_place("barrier", *work_->code, call_stack(**waiting))};
    }
    return fault;
  });
  throw kernel_trapped{};
}

u32 block::take_turn(wave& w) {
  program& code = work_->code->code->code();
  // On a card, waves leave a barrier together, and none gets past a slow load before the others
  // have begun. Programs with a race depend on that, and should give the card's answer all the
  // same.
  const bool has_just_left_barrier = w.state == wave_state::at_barrier;
  w.state = wave_state::running;
  w.has_polled = false;
  const bool is_watched = is_watched_;
  u32 runs = 0;
  try {
    for (; runs < turn_length && w.state == wave_state::running; ++runs) {
      const straight_run* const run = code.run_at(w.pc);
      if (run == nullptr) [[unlikely]] {
        report_fault(w, whole_wave, "jump", [&] {
          return finding{
              .summary = "a jump outside the kernel's code",
              .expected = "the address of a function in the same code object",
              .found = concat(hex{w.pc}),
              .remedy =
                  "check the function pointer; one taken on the host is not valid on the device"};
        });
        throw kernel_trapped{};
      }
      w.pc = run->end;
      memory.counts.instructions += run->instructions;
      for (const instruction_ptr& step : run->steps) {
        w.current = step.get();
        if (is_watched) {
          checks_.execute(w, *step);
        } else {
          step->execute(w);
        }
      }
      if (has_just_left_barrier && run->ends_with_global_load) {
        return runs + 1;
      }
    }
  } catch (const not_modelled& reason) {
    stop(w, reason);
  }
  return runs;
}

void block::end_wave(wave& w) {
  w.state = wave_state::ended;
  --live_waves_;
  waves_at_barrier_ -= w.barriers_signalled > barriers_passed_ ? 1 : 0;
  release_barrier_if_complete();  // The hardware does not wait for a wave that has ended.
}

void block::signal_barrier(wave& w) {
  w.barriers_signalled = barriers_passed_ + 1;
  ++waves_at_barrier_;
  release_barrier_if_complete();
}

void block::release_barrier_if_complete() {
  if (waves_at_barrier_ != 0 && waves_at_barrier_ >= live_waves_) {
    waves_at_barrier_ = 0;
    ++barriers_passed_;
    checks_.barrier_passed();
  }
}

void block::trap(const wave& w) {
  report_fault(w, w.exec() == 0 ? whole_wave : std::countr_zero(w.exec()), "trap", [] {
    return finding{.summary = "the kernel trapped",
                   .expected = "every thread to reach the end of the kernel",
                   .found = "a failed assert, or a call of abort or __builtin_trap",
                   .remedy = "find why the condition at this line fails on this target"};
  });
  throw kernel_trapped{};
}

void block::stop(const wave& w, const not_modelled& reason) const {
  const std::string text =
      w.current != nullptr ? work_->code->code->code().line_at(w.current->address).text : "";
  throw report::refusal(
      located({.kind = "not-modelled",
               .summary = "the runner does not model " + std::string(reason.what()),
               .expected = "an instruction that docs/runner.md lists as modelled",
               .found = text,
               .remedy = "run this kernel on a card, or add the instruction to tools/run/isa"},
              w, whole_wave));
}

}  // namespace warp::detail::run
