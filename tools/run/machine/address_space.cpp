#include "run/machine/address_space.h"

#include <sys/mman.h>

#include <mutex>

namespace warp::detail::run {
namespace {

/// Unused addresses on each side of an allocation, so that an overrun does not land in another. It
/// is also the alignment that a card gives large allocations, which malloc in a kernel relies on.
constexpr u64 margin = u64{2} << 20;

u64 reserved_bytes(u64 size) { return round_up(size, page_bytes) + 2 * margin; }

}  // namespace

u64 map_aligned(u64 size, u64 alignment, int protection, u64 wanted) {
  const u64 padded = round_up(size, page_bytes) + alignment - page_bytes;
  void* const start = mmap(pointer_to(wanted), padded, protection,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    return 0;
  }
  const u64 begin = round_up(address_of(start), alignment);
  const u64 end = round_up(begin + size, page_bytes);
  munmap(start, begin - address_of(start));
  munmap(pointer_to(end), address_of(start) + padded - end);
  return begin;
}

void* address_space::allocate(u64 size, allocation::origin from, u64 pool, bool is_on_host) {
  const u64 start = map_aligned(reserved_bytes(size), size >= margin ? margin : page_bytes,
                                PROT_READ | PROT_WRITE);
  if (start == 0) {
    return nullptr;
  }
  const u64 begin = start + margin;
  add({.begin = begin,
       .size = size,
       .from = from,
       .pool = pool,
       .is_on_host = is_on_host || from == allocation::origin::runtime});
  return pointer_to(begin);
}

bool address_space::release(const void* begin) {
  const std::optional<allocation> found = find(address_of(begin));
  const bool is_ours = found && found->from != allocation::origin::pinned &&
                       found->from != allocation::origin::mapping;
  if (!is_ours || !remove(address_of(begin), found->from)) {
    return false;
  }
  return munmap(pointer_to(found->begin - margin), reserved_bytes(found->size)) == 0;
}

void address_space::add(allocation range) {
  if (keeps_writers && range.from != allocation::origin::runtime) {
    range.writers =
        pointer_to<u32>(map_aligned(range.writers_bytes(), page_bytes, PROT_READ | PROT_WRITE));
  }
  const std::unique_lock lock(mutex_);
  (range.from == allocation::origin::pinned ? pinned_ : owned_).emplace(range.begin, range);
}

bool address_space::remove(u64 begin, allocation::origin from) {
  const std::unique_lock lock(mutex_);
  ranges& all = from == allocation::origin::pinned ? pinned_ : owned_;
  // Of several pins at one address, the smallest goes, so that the others' users keep their access.
  auto [chosen, end] = all.equal_range(begin);
  for (auto entry = chosen; entry != end; ++entry) {
    chosen = entry->second.size < chosen->second.size ? entry : chosen;
  }
  if (chosen == end || chosen->second.from != from) {
    return false;
  }
  if (chosen->second.writers != nullptr) {
    munmap(chosen->second.writers, chosen->second.writers_bytes());
  }
  all.erase(chosen);
  return true;
}

std::optional<allocation> address_space::find(u64 address) const {
  const std::shared_lock lock(mutex_);
  if (const auto after = owned_.upper_bound(address);
      after != owned_.begin() && std::prev(after)->second.holds(address)) {
    return std::prev(after)->second;
  }
  std::optional<allocation> furthest;
  for (const auto& [begin, range] : pinned_) {
    if (range.holds(address) &&
        (!furthest || begin + range.size > furthest->begin + furthest->size)) {
      furthest = range;
    }
  }
  return furthest;
}

std::optional<allocation> address_space::nearest(u64 address) const {
  const std::shared_lock lock(mutex_);
  std::optional<allocation> best;
  u64 best_distance = margin;
  for (const ranges* all : {&owned_, &pinned_}) {
    for (const auto& [begin, range] : *all) {
      const u64 end = begin + range.size;
      const u64 distance = address < begin ? begin - address : address - std::min(address, end);
      if (distance < best_distance && range.from != allocation::origin::runtime) {
        best = range;
        best_distance = distance;
      }
    }
  }
  return best;
}

}  // namespace warp::detail::run
