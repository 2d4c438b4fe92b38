#include "run/checks/undefined.h"

#include "run/machine/block.h"
#include "run/machine/faults.h"

namespace warp::detail::run {

using byte_state = twin_memory::byte_state;
using role = footprint::role;

void undefined_value_check::start_launch(const launch& work) {
  work_ = &work;
  origins_.clear();
}

void undefined_value_check::start_block(std::size_t waves, int lanes) {
  shared_.reset(work_->shared_bytes, byte_state::unwritten);
  waves_.resize(std::max(waves, waves_.size()));
  for (std::size_t index = 0; index < waves; ++index) {
    waves_[index].forget();
    waves_[index].stack.reset(u64{work_->scratch_bytes} * lanes, byte_state::defined);
  }
  is_access_affected_ = have_twins_run_ = has_reported_ = false;
  new_origin_.reset();
}

void undefined_value_check::follow(wave& w) {
  twins& copies = waves_[w.index];
  const footprint& touches = w.current->touches;
  if (touches.accesses_memory()) {
    is_access_affected_ = true;  // The twins run once the wave's own addresses are known.
  } else if (touches.does == role::fresh && !copies.has_differing_source(w)) {
    copies.forget_results(w);
  } else {
    run_twins(w);
  }
}

void undefined_value_check::run_twins(const wave& w) {
  if (std::exchange(have_twins_run_, true)) {
    return;
  }
  twins& copies = waves_[w.index];
  const footprint& touches = w.current->touches;
  const bool needs_mirror = touches.accesses_memory() || touches.does == role::jump;
  const work_counts counted = w.owner->memory.counts;
  accesses_rehearsed_ = 0;
  const u64 own_target = needs_mirror ? copies.execute(w, twins::mirror).pc : w.pc;
  for (int twin = 0; twin < twin_count; ++twin) {
    accesses_rehearsed_ = 0;
    if (copies.execute(w, twin).pc != own_target) {
      report(w, whole_wave, "a branch");
    }
  }
  accesses_judged_ = 0;
  w.owner->memory.counts = counted;
}

void undefined_value_check::settle(const wave& w) {
  twins& copies = waves_[w.index];
  if (has_reported_) {
    copies.forget();  // One report is enough for one value.
  } else {
    if (w.current->touches.is_atomic()) {
      copies.forget_results(w);
    }
    copies.compare(w, current_origin(w, w.exec()));
  }
  is_access_affected_ = have_twins_run_ = has_reported_ = false;
  new_origin_.reset();
}

origin_id undefined_value_check::origin_here(const wave& w, cause why) {
  const auto known = std::ranges::find_if(origins_, [&](const origin& entry) {
    return entry.why == why && entry.stack.front() == w.current->address;
  });
  if (known == origins_.end() && origins_.size() <= std::numeric_limits<origin_id>::max()) {
    origins_.push_back({.why = why, .stack = call_stack(w)});
    return origins_.size() - 1;
  }
  return known - origins_.begin();
}

origin_id undefined_value_check::current_origin(const wave& w, lane_mask lanes) const {
  return new_origin_ ? *new_origin_ : waves_[w.index].origin(w, lanes);
}

void undefined_value_check::before_reading_lanes(wave& w, lane_mask inactive, lane_mask missing,
                                                 row& values) {
  if (work_->code->is_assembly) {
    return;
  }
  if (w.is_twin()) {
    each_lane_in(inactive | missing,
                 [&](int lane) { values[lane] = fillers[w.twin % twin_count] * 0x01010101U; });
  } else {
    new_origin_ = origin_here(w, missing != 0 ? cause::missing_lane : cause::inactive_lane);
    run_twins(w);
  }
}

undefined_value_check::shadowed undefined_value_check::shadow_of(const wave& w,
                                                                 const lane_access& access,
                                                                 int lane) {
  if (has_bit(access.in_shared, lane)) {
    const bool is_zero = work_->code->is_assembly && access.kind == access_kind::load &&
                         !shared_.holds(access.offsets[lane], access.bytes);
    return {.memory = is_zero ? nullptr : &shared_, .offset = access.offsets[lane]};
  }
  const bool is_on_stack = has_bit(access.in_stack, lane) && !has_bit(access.dropped, lane);
  return {.memory = is_on_stack ? &waves_[w.index].stack : nullptr,
          .offset = u64{work_->scratch_bytes} * lane + access.offsets[lane]};
}

bool undefined_value_check::loads_undefined(const wave& w, const lane_access& access) {
  lane_mask suspects = access.in_shared |
                       (waves_[w.index].stack.is_in_use() ? access.in_stack & ~access.dropped : 0);
  for (; suspects != 0; suspects &= suspects - 1) {
    const auto [memory, offset] = shadow_of(w, access, std::countr_zero(suspects));
    if (memory != nullptr && !memory->is_defined(offset, access.bytes)) {
      u64 first = offset;
      while (memory->state(first) == byte_state::defined) {
        ++first;
      }
      if (memory->state(first) == byte_state::differs) {
        new_origin_ = memory->origin(first);
      } else {
        new_origin_ =
            origin_here(w, memory->holds(first, 1) ? cause::unwritten : cause::out_of_range);
      }
      return true;
    }
  }
  return false;
}

void undefined_value_check::before_access(wave& w, lane_access& access) {
  if (w.is_twin()) {
    rehearse(w, access);
    return;
  }
  const bool is_load = access.kind == access_kind::load;
  if ((is_load && loads_undefined(w, access)) || is_access_affected_) {
    snapshot_.lanes = have_twins_run_ || access.kind == access_kind::store
                          ? 0
                          : access.lanes & ~access.in_shared & ~access.in_stack;
    each_lane_in(snapshot_.lanes, [&](int lane) {
      snapshot_.addresses[lane] = access.real(lane);
      copy_at_once(snapshot_.bytes[lane].data(), access.at[lane], access.bytes);
      access.at[lane] = is_load ? address_of(snapshot_.bytes[lane].data()) : access.at[lane];
    });
    run_twins(w);
  }
  if (access.kind == access_kind::store || w.current->touches.does == role::exchange) {
    const lane_mask on_stack =
        waves_[w.index].stack.is_in_use() ? access.in_stack & ~access.dropped : 0;
    each_lane_in(access.in_shared | on_stack, [&](int lane) {
      const auto [memory, offset] = shadow_of(w, access, lane);
      memory->define(offset, access.bytes);
    });
  }
  if (have_twins_run_) {
    judge_access(w, access);
  }
}

void undefined_value_check::rehearse(const wave& twin, lane_access& access) {
  rehearsal& kept = rehearsals_.at(twin.twin).at(accesses_rehearsed_++);
  kept.lanes = access.lanes & ~access.dropped;
  kept.outside = access.outside;
  each_lane_in(access.lanes, [&](int lane) {
    u8* const bytes = kept.bytes[lane].data();
    kept.addresses[lane] = access.real(lane);
    const bool is_in_snapshot =
        has_bit(snapshot_.lanes, lane) && snapshot_.addresses[lane] == kept.addresses[lane];
    std::memcpy(bytes, is_in_snapshot ? snapshot_.bytes[lane].data() : pointer_to(access.at[lane]),
                access.bytes);
    const auto [memory, offset] = shadow_of(twin, access, lane);
    if (memory != nullptr && access.kind == access_kind::load && twin.twin != twins::mirror &&
        !memory->is_defined(offset, access.bytes)) {
      for (u32 byte = 0; byte < access.bytes; ++byte) {
        bytes[byte] = memory->as_seen_by(twin.twin, offset + byte, bytes[byte]);
      }
    }
    access.at[lane] = address_of(bytes);
  });
  access.cancel_write_back();
}

void undefined_value_check::judge_access(const wave& w, const lane_access& access) {
  const int which = accesses_judged_++;
  const rehearsal& own = rehearsals_[twins::mirror].at(which);
  for (int twin = 0; twin < twin_count; ++twin) {
    const rehearsal& other = rehearsals_.at(twin).at(which);
    // A load from another address is harmless unless it would fault, or its value matters later.
    lane_mask moved = other.outside & ~own.outside;
    if (access.kind != access_kind::load) {
      each_lane_in(own.lanes & other.lanes, [&](int lane) {
        moved |= static_cast<lane_mask>(own.addresses[lane] != other.addresses[lane]) << lane;
      });
      moved |= own.lanes ^ other.lanes;
    }
    if (moved != 0) {
      report(w, std::countr_zero(moved),
             (own.lanes ^ other.lanes) == moved ? "the condition of a store" : "an address");
      return;
    }
  }
  each_lane_in(access.kind == access_kind::load ? 0 : own.lanes, [&](int lane) {
    const auto [memory, offset] = shadow_of(w, access, lane);
    for (u32 byte = 0; byte < access.bytes; ++byte) {
      std::array<u8, twin_count> values{};
      for (int twin = 0; twin < twin_count; ++twin) {
        values.at(twin) = rehearsals_.at(twin).at(which).bytes[lane][byte];
      }
      if (std::ranges::count(values, own.bytes[lane][byte]) == twin_count) {
        continue;
      }
      if (memory == nullptr) {
        report(w, lane, "an output");
      } else {
        memory->set_differing(offset + byte, values, current_origin(w, lane_mask{1} << lane));
      }
    }
  });
}

void undefined_value_check::report(const wave& w, int lane, const std::string& reaches) {
  if (std::exchange(has_reported_, true) || origins_.empty()) {
    return;
  }
  const origin& from =
      origins_.at(current_origin(w, lane == whole_wave ? w.all_lanes : lane_mask{1} << lane));
  if (!is_new_fault(w, "undefined", from.stack)) {
    return;
  }
  struct wording {
    const char* source;
    const char* remedy;
  };
  constexpr std::array<wording, 4> by_cause{{
      {"shared memory that was never written",
       "write it first, or read only what was written; a slot for each wave needs blockDim.x / "
       "warpSize of them"},
      {"past the end of shared memory",
       "size the array for the narrowest wave, which makes the most waves in a block"},
      {"a lane that is inactive",
       "let every lane of the wave reach the shuffle, with a neutral value if it has none of its "
       "own"},
      {"a lane that does not exist", "take the width of the shuffle or tile from warpSize"},
  }};
  const wording& text = by_cause.at(static_cast<std::size_t>(from.why));
  deliver_fault(w, lane, "undefined",
                {.summary = concat("a value from ", text.source, " reaches ", reaches),
                 .related = {source_place("reaches", *work_->code, call_stack(w))},
                 .expected = "the same result whatever that value is",
                 .found = concat("another value changes it; a wave has ", w.lanes, " lanes"),
                 .remedy = text.remedy},
                from.stack);
}

}  // namespace warp::detail::run
