#include "run/checks/provenance.h"

#include <deque>
#include <mutex>

#include "run/machine/faults.h"
#include "run/text.h"
#include "run/trace.h"

namespace warp::detail::run {
namespace {

using role = footprint::role;

/// Sites and writers are numbered for the whole process, since memory outlives a launch.
struct registry {
  struct writer {
    u32 site;
    u8 reached;
    number_kind kind;
  };

  std::mutex mutex;
  std::deque<finding> sites = std::deque<finding>(1);
  std::deque<writer> writers = std::deque<writer>(the_host + 1);
  std::map<std::string, u32> known_sites;
  std::map<std::string, u32> known_writers;
};

}  // namespace

void provenance::history::merge(const history& other) {
  kind = std::max(kind, other.kind);
  const history& low = other.reached < reached ? other : *this;
  const history& high = other.reached < reached ? *this : other;
  if (low.reached == state::wrapped_shift && high.reached == state::vote) {
    site = low.site;
    reached = state::shifted_vote;
  } else if (other.reached > reached) {
    site = other.site;
    reached = other.reached;
  }
}

void provenance::start_launch(const launch& work) {
  work_ = &work;
  sites_.clear();
  writers_.clear();
}

void provenance::start_block(std::size_t waves) {
  waves_.assign(waves, {});
  shared_.assign(round_up(work_->shared_bytes, 4) / 4, {});
}

provenance::history& provenance::history_of(const wave& w, const footprint::registers& range,
                                            int offset) {
  return range.is_vector ? waves_[w.index].vectors.at(range.first + offset)
                         : waves_[w.index].scalars.at(range.first + offset);
}

provenance::history provenance::of_sources(const wave& w, bool selectors) {
  history all;
  for (const footprint::registers& range : w.current->touches.operands) {
    for (int offset = 0; offset < range.count && !range.is_result && range.is_selector == selectors;
         ++offset) {
      all.merge(history_of(w, range, offset));
    }
  }
  return all;
}

void provenance::set_results(const wave& w, const history& value) {
  for (const footprint::registers& range : w.current->touches.operands) {
    for (int offset = 0; offset < range.count && range.is_result; ++offset) {
      history& result = history_of(w, range, offset);
      const bool is_carry = !range.is_vector && &range != w.current->touches.operands.data();
      const bool is_exec = !range.is_vector && range.first == slot::exec;
      history merged = is_carry || is_exec ? history{} : value;
      if (range.is_vector && w.exec() != w.all_lanes && merged.reached == history::state::none &&
          result.reached >= history::state::crossed && w.current->touches.does == role::move) {
        merged.merge(result);  // The inactive lanes keep theirs.
      }
      result = merged;
    }
  }
}

void provenance::before_instruction(const wave& w) {
  using state = history::state;
  const footprint& touches = w.current->touches;
  if (touches.accesses_memory() || touches.operands.empty() || work_->code->is_hips_own) {
    return;
  }
  history value = touches.does == role::fresh ? history{} : of_sources(w, false);
  const footprint::registers& first = touches.operands.front();
  if (touches.does == role::cross_lane && value.reached < state::crossed) {
    value = {.site = site_here(w), .reached = state::crossed, .kind = value.kind};
  } else if (touches.does == role::comparison) {
    value = touches.operands.back().is_vector || touches.scalars[slot::exec]
                ? history{.site = site_here(w), .reached = state::vote}
                : history{};
  } else if (touches.shift_count && w.lanes == max_lanes) {
    const row& count = w.v[*touches.shift_count];
    if (lanes_where(w.lanes, [&](long lane) { return count[lane] % max_lanes == lane; }) ==
            w.all_lanes &&
        w.exec() >> 32 != 0) {
      value.merge({.site = site_here(w), .reached = state::wrapped_shift});
    }
  }
  if (touches.produces && touches.does != role::comparison) {
    // An accumulator is a source as well.
    value.merge(touches.accumulates ? history_of(w, first, 0) : history{});
    value.kind = *touches.produces;
  } else if (touches.does != role::move && touches.does != role::cross_lane &&
             value.kind == number_kind::f32) {
    value.kind = number_kind::reshaped_f32;
  }
  set_results(w, value);
}

u32 provenance::site_here(const wave& w) {
  const auto [entry, is_new] = sites_.try_emplace(w.current->address);
  if (is_new) {
    auto& all = immortal<registry>();
    const std::scoped_lock lock(all.mutex);
    const auto [known, is_first] = all.known_sites.try_emplace(
        concat(w.current->address, work_->code->name), all.sites.size());
    if (is_first) {
      all.sites.push_back(located({}, w, whole_wave));
    }
    entry->second = known->second;
  }
  return entry->second;
}

u32 provenance::writer_here(const wave& w, const history& value) {
  const u32 fed_by = value.reached >= history::state::vote ? value.site : 0;
  const auto [entry, is_new] =
      writers_.try_emplace({w.current->address, u64{fed_by} << 8 | static_cast<u8>(value.kind)});
  if (!is_new) {
    return entry->second;
  }
  const u32 store = site_here(w);
  const u64 threads = work_->threads_per_block();
  const std::string shape = concat(work_->blocks(), " x ", threads, " threads, which are ",
                                   work_->blocks() * (round_up(threads, w.lanes) / w.lanes),
                                   " waves of ", w.lanes, " lanes");
  auto& all = immortal<registry>();
  const std::scoped_lock lock(all.mutex);
  const auto [known, is_first] = all.known_writers.try_emplace(
      concat(store, ' ', entry->first[1], ' ', shape), all.writers.size());
  if (is_first) {
    all.writers.push_back(
        {.site = fed_by,
         .reached = static_cast<u8>(fed_by != 0 ? std::max(value.reached, history::state::crossed)
                                                : history::state::none),
         .kind = value.kind});
    finding description = all.sites[store];
    description.where = shape;
    if (fed_by != 0) {
      description.related = {
          {.label = "fed by", .file = all.sites[fed_by].file, .line = all.sites[fed_by].line}};
      description.note =
          value.reached == history::state::shifted_vote
              ? "a 32-bit shift by a lane number, which wraps above 31, meets a ballot there"
              : "";
    }
    work_->host->new_writer(known->second, value.kind, description);
  }
  return entry->second = known->second;
}

void provenance::follow_copy(const wave& w, const lane_access& access, block_memory& memory) {
  auto& copied = waves_[w.index].copied;
  const bool is_copy = contains(work_->code->name, "copy");
  each_lane_in(access.lanes & ~access.in_shared & ~access.in_stack & ~access.dropped,
               [&](int lane) {
                 const std::span<u32> writers = memory.writers_at(access.real(lane), access.bytes);
                 for (std::size_t word = 0; word < writers.size(); ++word) {
                   u32& held = copied[lane][std::min<std::size_t>(word, 3)];
                   if (access.kind == access_kind::load) {
                     held = writers[word];
                   } else {
                     writers[word] = is_copy ? held : the_host;
                   }
                 }
               });
}

void provenance::before_access(const wave& w, const lane_access& access, block_memory& memory) {
  if (work_->code->is_hips_own) {
    follow_copy(w, access, memory);
    return;
  }
  const lane_mask global = access.lanes & ~access.in_shared & ~access.in_stack & ~access.dropped;
  const auto each_local = [&](auto visit) {
    each_lane_in((access.in_shared | access.in_stack) & ~access.dropped, [&](int lane) {
      for (u32 word = access.offsets[lane] / 4;
           word <= (access.offsets[lane] + access.bytes - 1) / 4; ++word) {
        if (has_bit(access.in_stack, lane)) {
          visit(waves_[w.index].stack[word]);
        } else if (word < shared_.size()) {
          visit(shared_[word]);
        }
      }
    });
  };

  history value;
  if (access.kind == access_kind::load) {
    each_local([&](const history& held) { value.merge(held); });
    const std::span<u32> writers = global != 0
                                       ? memory.writers_at(access.real(std::countr_zero(global)), 1)
                                       : std::span<u32>();
    if (!writers.empty() && writers[0] != 0) {
      auto& all = immortal<registry>();
      const std::scoped_lock lock(all.mutex);
      const registry::writer& earlier = all.writers[writers[0]];
      value.merge({.site = earlier.site,
                   .reached = static_cast<history::state>(earlier.reached),
                   .kind = earlier.kind});
    }
    set_results(w, value);
    return;
  }

  value = of_sources(w, false);
  history by_address = of_sources(w, true);
  by_address.kind = number_kind::integer;
  value.merge(by_address);
  value.kind = w.current->touches.produces.value_or(value.kind);
  each_local([&](history& held) { held = value; });
  const u32 writer = global != 0 ? writer_here(w, value) : 0;
  each_lane_in(global, [&](int lane) {
    std::ranges::fill(memory.writers_at(access.real(lane), access.bytes), writer);
  });
  set_results(w, {.kind = value.kind});
}

}  // namespace warp::detail::run
