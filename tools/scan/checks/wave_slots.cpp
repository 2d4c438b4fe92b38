// A shared array with a slot for each wave or lane is sized, or read, for the other width.
#include <algorithm>

#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

constexpr const char* size_for_both =
    "size it for blockDim.x / 32 waves or 64 lanes, and read only blockDim.x / warpSize slots";

using slots = std::set<std::int64_t>;

/// The launched block; or else the largest that the kernel or the array's length provides for.
std::optional<block_shape> block_for(const evidence& about, const array_access& access) {
  if (about.seen.block.is_known) {
    return about.seen.block;
  }
  const int divided_by = about.pass.variables[access.place.variable].divided_by;
  const std::int64_t threads = access.place.dimension == 1 ? divided_by * access.place.length : 0;
  if (threads >= wide_wave && threads <= about.pass.max_block_threads &&
      !access.place.index->reads_block_size) {
    return block_shape{.size = {static_cast<int>(threads), 1, 1}};
  }
  const std::int64_t bound = about.seen.launch_bound.number().value_or(0);
  if (bound > 0 && bound <= about.pass.max_block_threads && access.place.dimension == 1 &&
      access.place.length * wide_wave == bound) {
    return block_shape{.size = {static_cast<int>(bound), 1, 1}};
  }
  const bool is_by_lane =
      access.from.groups.of(narrow_wave) == nullptr &&
      access.from.groups.of(wide_wave) == nullptr && !access.place.index->reads_block_size &&
      (access.from.lanes.of(about.pass.lanes) != nullptr || !access.place.index->reads_thread);
  return is_by_lane ? std::optional(block_shape{.size = {wide_wave, 1, 1}}) : std::nullopt;
}

report::finding too_short(const evidence& about, const array_access& access, std::string expected,
                          std::string found) {
  return {.summary = concat("the array ", about.pass.variables[access.place.variable].name,
                            " is too short at ", about.pass.lanes, " lanes"),
          .related = {place_of("used", access.at)},
          .expected = std::move(expected),
          .found = std::move(found),
          .remedy = size_for_both};
}

void check_bounds(const evidence& about, const array_access& access, verdicts& out) {
  const variable& array = about.pass.variables[access.place.variable];
  const formula* index = access.place.index;
  const bool is_sized_otherwise =
      array.divided_by == wide_wave && access.from.groups.of(narrow_wave) != nullptr;
  if (index == nullptr || access.place.length == 0 || index->reads_block_index ||
      !(access.from.by_width || is_sized_otherwise)) {
    return;
  }
  const std::optional<block_shape> block = block_for(about, access);
  std::int64_t slot = 0;
  // The address just past the end is legal, as long as nothing is read there.
  if (block && !has_unknown_limit(*block, access.under, index, /*by_any_thread_index=*/true) &&
      any_sample(*block, access.under, index, [&](const sample& at) {
        slot = evaluate(index, *block, at).value_or(0);
        return slot >= access.place.length + (access.is_read || access.is_write ? 0 : 1);
      })) {
    const site& sized = access.place.bytes != 0 ? about.launched->at : array.defined;
    out.add(sized.is_users ? sized : access.at,
            too_short(about, access, concat("an index below ", access.place.length),
                      concat("index ", slot, " in a block of ", block->threads(), " threads")));
  }
}

/// The launch gives a block of any size one slot for 64 threads, and each narrow wave takes one.
void check_share(const evidence& about, const array_access& access, verdicts& out) {
  const variable& array = about.pass.variables[access.place.variable];
  const formula* index = access.place.index;
  if (about.launched == nullptr || about.seen.block.is_known || array.element_bytes == 0 ||
      access.place.dimension != 1 || !access.from.by_width ||
      evaluate(index, about.seen.block, {.thread = narrow_wave - 1}) != 0 ||
      evaluate(index, about.seen.block, {.thread = narrow_wave}) != 1) {
    return;
  }
  const value& bytes = about.launched->shared_bytes;
  const value threads = about.launched->block.member("x");
  if (!bytes.number() && !bytes.from.by_width && bytes.from.disputed == nullptr &&
      !threads.number() && threads.scale > 0 &&
      bytes.scale * wide_wave == threads.scale * array.element_bytes) {
    out.add(about.launched->at,
            too_short(about, access, "a slot for every 32 threads", "a slot for every 64"));
  }
}

/// Every slot that the access touches, or nothing if that cannot be told.
std::optional<slots> slots_of(const block_shape& block, const array_access& access) {
  const formula* index = access.place.index;
  if (index == nullptr || index->has_many_counters || access.place.dimension != 1 ||
      has_unknown_limit(block, access.under, index, /*by_any_thread_index=*/true)) {
    return std::nullopt;
  }
  slots touched;
  const bool is_unknown = any_sample(block, access.under, index, [&](const sample& at) {
    const std::optional<std::int64_t> slot = evaluate(index, block, at);
    touched.insert(slot.value_or(0));
    return !slot;
  });
  return is_unknown ? std::nullopt : std::optional(touched);
}

bool depends_on_block_size(const guard* under) {
  return under != nullptr && ((under->condition != nullptr && under->condition->reads_block_size) ||
                              depends_on_block_size(under->outer));
}

/// Compares the slots that waves write with those that are read.
void check_readers(const evidence& about, int array, verdicts& out) {
  std::vector<const array_access*> writes;
  std::vector<const array_access*> reads;
  for (const array_access& access : about.seen.array_accesses) {
    if (access.place.variable == array && (access.is_read || access.is_write)) {
      (access.is_write ? writes : reads).push_back(&access);
    }
  }
  const auto by_wave = std::ranges::find_if(writes, [&](const array_access* access) {
    const cut* wave = access->from.groups.of(about.pass.lanes);
    return wave != nullptr && wave->by_width && access->place.index != nullptr;
  });
  if (by_wave == writes.end()) {
    return;
  }
  const std::optional<block_shape> sized = block_for(about, **by_wave);
  const block_shape block = sized.value_or(about.seen.block);
  slots written;
  for (const array_access* access : writes) {
    const std::optional<slots> touched = slots_of(block, *access);
    if (!touched) {
      return;
    }
    written.insert(touched->begin(), touched->end());
  }
  const auto waves = static_cast<std::int64_t>(written.size());
  if (waves != block.threads() / about.pass.lanes) {
    return;
  }

  // The count at the other width gives the fault away.
  const std::int64_t mistaken = block.threads() / other_width(about.pass.lanes);
  std::int64_t most = 0;
  const array_access* widest = nullptr;
  for (const array_access* access : reads) {
    const std::optional<slots> touched = slots_of(block, *access);
    if (!touched) {
      return;
    }
    if (!touched->empty() && *touched->rbegin() >= most) {
      most = *touched->rbegin() + 1;
      widest = access;
    }
  }
  if (widest != nullptr && most == mistaken && most > 1 &&
      (sized || depends_on_block_size(widest->under))) {
    const variable& named = about.pass.variables[array];
    out.add(widest->at, {.summary = concat(named.name, " is read as if waves had ",
                                           other_width(about.pass.lanes), " lanes"),
                         .related = {place_of("written", (*by_wave)->at)},
                         .expected = concat("reads of the ", waves, " slots that a block of ",
                                            block.threads(), " threads writes"),
                         .found = concat("reads of ", most, " slots"),
                         .remedy = size_for_both});
  }
}

}  // namespace

void check_wave_slots(const evidence& about, verdicts& out) {
  std::set<int> arrays;
  for (const array_access& access : about.seen.array_accesses) {
    check_bounds(about, access, out);
    check_share(about, access, out);
    if (about.pass.variables[access.place.variable].is_shared &&
        !about.seen.escaped.contains(access.place.variable)) {
      arrays.insert(access.place.variable);
    }
  }
  for (const int array : arrays) {
    check_readers(about, array, out);
  }
}

}  // namespace warp::detail::scan
