#include "run/checks/races.h"

#include "run/checks/polling.h"
#include "run/machine/code_object.h"
#include "run/machine/faults.h"

namespace warp::detail::run {

void race_check::start_launch(const launch& work, std::span<const u8> shared) {
  work_ = &work;
  shared_ = shared;
  cell_shift_ = 2;
  cells_.resize(shared.size() >> cell_shift_);
}

void race_check::start_period() {
  if (++period_ == 0) {
    std::ranges::fill(cells_, cell{});
    period_ = 1;
  }
}

void race_check::refine(const lane_access& access) {
  u32 low_bits = access.bytes;
  each_lane_in(access.in_shared, [&](int lane) { low_bits |= access.offsets[lane]; });
  for (; cell_shift_ > std::countr_zero(low_bits); --cell_shift_) {
    cells_.resize(2 * cells_.size());
    for (std::size_t index = cells_.size(); index-- != 0;) {
      cells_[index] = cells_[index / 2];
    }
  }
}

u32 race_check::value_of(u32 index) const {
  u32 value = 0;
  std::memcpy(&value, &shared_[index << cell_shift_], 1U << cell_shift_);
  return value;
}

void race_check::before_access(const wave& w, const lane_access& access) {
  refine(access);
  const wave_set self = 1U << w.index;
  const auto here = static_cast<u32>(w.current->address - work_->code->code->base());
  const auto each_cell = [&, period = period_, shift = cell_shift_,
                          cells = std::span(cells_)](auto visit) {
    each_lane_in(access.in_shared, [&](int lane) {
      const u32 first = access.offsets[lane] >> shift;
      const auto end =
          static_cast<u32>(std::min<u64>(u64{first} + (access.bytes >> shift), cells.size()));
      for (u32 index = first; index < end; ++index) {
        cell& at = cells[index];
        if (at.period != period) {
          at = {.period = period};
        }
        visit(lane, index, at);
      }
    });
  };
  const auto only_others_wrote = [self](const cell& at) {
    return at.writers != 0 && (at.writers & self) == 0;
  };

  if (access.kind == access_kind::load) {
    each_cell([&](int lane, u32 index, cell& at) {
      if (((at.writers | at.updaters) & ~self) != 0) [[unlikely]] {
        if (only_others_wrote(at)) {
          report(w, lane, index, at, rival::writer);
        } else if ((at.updaters & ~self) != 0 && !at.is_swapped) {
          report(w, lane, index, at, rival::updater);
        }
      }
      if (at.readers == 0) {
        at.first_reader = w.index;
        at.first_read = here;
      } else if ((at.readers & self) == 0) {
        at.later_read = here;
      }
      at.readers |= self;
    });
  } else if (access.kind == access_kind::store) {
    each_cell([&](int lane, u32 index, cell& at) {
      if (((at.readers | at.writers | at.updaters) & ~self) != 0) [[unlikely]] {
        doubtful_.push_back(
            {.lane = lane, .index = index, .old_value = value_of(index), .before = at});
      } else {
        at.writers = self;
        at.write = here;
      }
    });
  } else {
    const bool swaps = w.current->touches.does != footprint::role::atomic;
    each_cell([&](int lane, u32 index, cell& at) {
      if (only_others_wrote(at)) {
        report(w, lane, index, at, rival::writer);
      } else if (!swaps && (at.readers & ~self) != 0) {
        report(w, lane, index, at, rival::reader);
      }
      at.update = (at.updaters & ~self) == 0 ? here : at.update;
      at.updaters |= self;
      at.is_swapped = swaps;
    });
  }
}

void race_check::judge_stores(const wave& w) {
  const wave_set self = 1U << w.index;
  for (const doubtful_store& store : doubtful_) {
    cell& at = cells_[store.index];
    if (value_of(store.index) == store.old_value) {
      at.write = at.writers == 0 ? w.current->address - work_->code->code->base() : at.write;
      at.writers |= self;
      continue;
    }
    const rival otherwise = (store.before.updaters & ~self) != 0 ? rival::updater : rival::reader;
    report(w, store.lane, store.index, store.before,
           (store.before.writers & ~self) != 0 ? rival::writer : otherwise);
    at = {.period = period_,
          .writers = self,
          .write = static_cast<u32>(w.current->address - work_->code->code->base())};
  }
  doubtful_.clear();
}

void race_check::report(const wave& w, int lane, u32 index, const cell& other, rival with) {
  const kernel& running = *work_->code;
  if (!is_new_fault(w, "race")) {
    return;
  }
  if (polls_shared_memory(running.code->code(), running.entry, running.entry + running.bytes)) {
    work_->host->caution(concat("races were not checked in ",
                                report::without_parameters(running.name),
                                ", whose waves wait for each other through shared memory"));
    return;
  }
  const bool is_first_reader = other.first_reader != w.index;
  const auto which = static_cast<std::size_t>(with);
  const u32 instruction =
      std::array{is_first_reader ? other.first_read : other.later_read, other.write, other.update}
          .at(which);
  const wave_set others = std::array{is_first_reader ? 1U << other.first_reader : other.readers,
                                     other.writers, other.updaters}
                              .at(which);
  const int other_wave = std::countr_zero(others & ~(1U << w.index));
  deliver_fault(
      w, lane, "race",
      {.summary = "a race between waves on shared memory",
       .related = {source_place("with", running, {running.code->base() + instruction})},
       .expected = "a barrier between a store and another wave's use of the same bytes",
       .found = concat("wave ", other_wave, with == rival::reader ? " loads" : " stores", " byte ",
                       index << cell_shift_, ", and wave ", w.index,
                       w.current->touches.does == footprint::role::load ? " loads" : " stores",
                       " it, in either order; a wave has ", w.lanes, " lanes"),
       .remedy = "put __syncthreads() between the two, or use an atomic operation; __syncwarp() "
                 "orders only one wave"});
}

}  // namespace warp::detail::run
