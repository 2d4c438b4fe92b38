#include "run/checks/provenance.h"

#include <deque>
#include <mutex>
#include <utility>

#include "run/machine/faults.h"
#include "run/text.h"
#include "run/trace.h"

namespace warp::detail::run {
namespace {

using state = history::state;

/// Sites and writers are numbered for the whole process, since memory outlives a launch.
struct registry {
  std::mutex mutex;
  std::deque<finding> sites = std::deque<finding>(1);
  std::deque<word_in_memory> writers = std::deque<word_in_memory>(the_host + 1);
  std::map<std::string, u32> known_sites;
  std::map<std::string, u32> known_writers;
};

word_in_memory left_by(u32 writer) {
  if (writer <= the_host) {
    return {};
  }
  auto& all = immortal<registry>();
  const std::scoped_lock lock(all.mutex);
  return all.writers[writer];
}

/// Keeps the one lead that a report gives: what fed the value, or else what steered it.
history best_lead(const wave& w, const history& value, u32 branched_on) {
  if (value.reached >= state::vote) {
    return {.site = value.site,
            .last_site = value.last_site,
            .reached = std::max(value.reached, state::crossed)};
  }
  // The compiler counts the active lanes to merge their atomic operations.
  const bool is_counted = value.reached == state::active_lanes && !w.current->touches.is_atomic();
  const u32 lead = is_counted ? value.site : value.steered_by;
  return {.steered_by = lead != 0 ? lead : branched_on};
}

}  // namespace

void provenance::start_launch(const launch& work) {
  work_ = &work;
  sites_.clear();
  writers_.clear();
}

void provenance::start_block(std::size_t waves) {
  waves_.assign(waves, {});
  types_.assign(waves, {});
  copied_.resize(waves);
  shared_.assign(round_up(work_->shared_bytes, 4) / 4, {});
}

void provenance::before_instruction(const wave& w) {
  if (!w.current->touches.accesses_memory() && !work_->code->is_hips_own) {
    waves_[w.index].follow(w, [this](const wave& running) { return site_here(running); });
    types_[w.index].follow(w);
  }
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

u32 provenance::writer_here(const wave& w, const history& value, number_type type) {
  const history kept = best_lead(w, value, waves_[w.index].branched_on);
  const auto [entry, is_new] =
      writers_.try_emplace({w.current->address, kept.lead(), kept.last_site,
                            u64{static_cast<u8>(kept.reached)} << 16 | std::bit_cast<u16>(type)});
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
      concat(store, ' ', entry->first[1], ' ', entry->first[2], ' ', entry->first[3], ' ', shape),
      all.writers.size());
  if (is_first) {
    all.writers.push_back({.origin = kept, .type = type});
    finding description = all.sites[store];
    description.where = shape;
    for (const auto& [label, site] : {std::pair{kept.site != 0 ? fed_by : steered_by, kept.lead()},
                                      {last_fed_by, kept.last_site}}) {
      if (site != 0) {
        description.related.push_back(
            {.label = label, .file = all.sites[site].file, .line = all.sites[site].line});
      }
    }
    if (kept.reached == state::shifted_vote) {
      description.note =
          "a 32-bit shift by a lane number, which wraps above 31, meets a ballot there";
    }
    work_->host->new_writer(known->second, type, description);
  }
  return entry->second = known->second;
}

void provenance::follow_copy(const wave& w, const lane_access& access, block_memory& memory) {
  auto& copied = copied_[w.index];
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

void provenance::before_uniform_load(const wave& w, std::span<const u32> writers) {
  int result = w.current->touches.operands.front().first;
  for (const u32 writer : writers) {
    const word_in_memory held = left_by(writer);
    waves_[w.index].scalar(result).merge(held.origin);
    types_[w.index].scalars.at(result++) = held.type;
  }
}

provenance::word_in_lanes provenance::load_word(const wave& w, const lane_access& access, u32 word,
                                                block_memory& memory) {
  word_in_lanes value{};
  u32 last_writer = nobody;
  word_in_memory last;
  each_lane_in(access.lanes & ~access.dropped, [&](int lane) {
    word_in_memory held;
    if (has_bit(access.in_stack, lane)) {
      const u32 index = access.offsets[lane] / 4 + word;
      held = {.origin = waves_[w.index].stack[index], .type = types_[w.index].stack[index][lane]};
    } else if (has_bit(access.in_shared, lane)) {
      const u32 index = access.offsets[lane] / 4 + word;
      held = index < shared_.size() ? shared_[index] : held;
    } else {
      for (const u32 writer : memory.writers_at(access.real(lane) + u64{4} * word, 1)) {
        held = last = std::exchange(last_writer, writer) == writer ? last : left_by(writer);
      }
    }
    value.origin.merge(held.origin);
    value.types[lane] = held.type;
  });
  return value;
}

void provenance::store_word(const wave& w, const lane_access& access, u32 word,
                            const word_in_lanes& value, block_memory& memory) {
  std::optional<number_type> last_type;
  u32 writer = nobody;
  each_lane_in(access.lanes & ~access.dropped, [&](int lane) {
    const number_type type = value.types[lane];
    if (has_bit(access.in_stack, lane)) {
      const u32 index = access.offsets[lane] / 4 + word;
      waves_[w.index].stack[index] = value.origin;
      types_[w.index].stack[index][lane] = type;
    } else if (has_bit(access.in_shared, lane)) {
      if (const u32 index = access.offsets[lane] / 4 + word; index < shared_.size()) {
        shared_[index] = {.origin = value.origin, .type = type};
      }
    } else {
      writer = std::exchange(last_type, type) == type ? writer : writer_here(w, value.origin, type);
      memory.set_writer(access.real(lane) + u64{4} * word, std::min(access.bytes, 4U), writer);
    }
  });
}

// Each word is followed by itself, since one access may carry floats and integers.
void provenance::before_access(const wave& w, const lane_access& access, block_memory& memory) {
  if (work_->code->is_hips_own) {
    follow_copy(w, access, memory);
    return;
  }
  if (access.kind == access_kind::atomic) {
    follow_atomic(w, access, memory);
    return;
  }
  wave_history& origins = waves_[w.index];
  wave_types& types = types_[w.index];
  const history by_address = origins.of_sources(w, true);
  const bool is_plain = access.data != lane_access::no_register;
  for (u32 word = 0; word * 4 < access.bytes; ++word) {
    const int data = access.data + static_cast<int>(word);
    history& origin = is_plain ? origins.vector(data) : on_its_way_.at(word).origin;
    lane_types& held = is_plain ? types.vectors.at(data) : on_its_way_.at(word).types;
    if (access.kind == access_kind::load) {
      const word_in_lanes value = load_word(w, access, word, memory);
      origin = value.origin;
      origin.merge({.steered_by = access.in_stack == 0 ? by_address.lead() : 0});
      each_lane_in(access.lanes, [&](int lane) { held[lane] = value.types[lane]; });
    } else {
      word_in_lanes value{.origin = origin, .types = held};
      value.origin.merge(by_address);
      store_word(w, access, word, value, memory);
    }
  }
}

void provenance::follow_atomic(const wave& w, const lane_access& access, block_memory& memory) {
  word_in_lanes value{.origin = waves_[w.index].of_sources(w, false),
                      .types = types_[w.index].of_sources(w)};
  value.origin.merge(waves_[w.index].of_sources(w, true));
  if (const std::optional<number_kind> kind = w.current->touches.produces) {
    for (number_type& type : value.types) {
      type = {.kind = *kind, .coarsest = std::max(*kind, type.coarsest)};
    }
  }
  for (u32 word = 0; word * 4 < access.bytes; ++word) {
    store_word(w, access, word, value, memory);
  }
  waves_[w.index].set_results(w, {});
  types_[w.index].set_results(w, value.types);
}

}  // namespace warp::detail::run
