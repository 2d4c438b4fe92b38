#include "wave.h"

#include <cinttypes>

namespace warpsafe_sim {
namespace {

int compare_threads(const gpu_thread& a, const gpu_thread& b) {
  if (const int order = a.where.compare(b.where); order != 0) {
    return order;
  }
  // The line is all there is to go by in code that was not translated.
  return a.waiting != b.waiting ? three_way(a.waiting, b.waiting)
                                : three_way(a.part.site.line, b.part.site.line);
}

}  // namespace

std::string list_lanes(std::uint64_t lanes) {
  std::string text;
  while (lanes != 0) {
    const int first = lowest_lane(lanes);
    int last = first - 1;
    for (; lanes != 0 && lowest_lane(lanes) == last + 1; lanes &= lanes - 1) {
      ++last;
    }
    text += text.empty() ? "" : ", ";
    text += first == last ? format("%d", first) : format("%d-%d", first, last);
  }
  return text.empty() ? "none" : text;
}

std::uint64_t wave_state::hindmost() const {
  const gpu_thread* leader = &(*this)[lowest_lane(waiting)];
  std::uint64_t group = lane_bit(lowest_lane(waiting));
  for (std::uint64_t left = waiting & (waiting - 1); left != 0; left &= left - 1) {
    const int lane = lowest_lane(left);
    const int order = compare_threads((*this)[lane], *leader);
    if (order < 0) {
      leader = &(*this)[lane];
      group = 0;
    }
    group |= order <= 0 ? lane_bit(lane) : 0;
  }
  return group;
}

void wave_state::resolve(std::uint64_t active, exchange& result) {
  result.active = active;
  result.votes = 0;
  for (std::uint64_t left = active; left != 0; left &= left - 1) {
    const int lane = lowest_lane(left);
    result.values[lane] = (*this)[lane].part.value;
    result.votes |= result.values[lane] != 0 ? lane_bit(lane) : 0;
  }
  const request& first = (*this)[lowest_lane(active)].part;
  if (first.has_mask) {
    check_masks(active);
  }
  if (first.source >= 0) {
    check_sources(active);
  }
}

/// HIP's rule: the lanes that arrive with a given mask are exactly those that it names.
void wave_state::check_masks(std::uint64_t active) const {
  for (std::uint64_t unchecked = active; unchecked != 0;) {
    const std::uint64_t mask = (*this)[lowest_lane(unchecked)].part.mask;
    std::uint64_t bringers = 0;
    for (std::uint64_t left = unchecked; left != 0; left &= left - 1) {
      bringers |= (*this)[lowest_lane(left)].part.mask == mask ? left & -left : 0;
    }
    if (bringers != mask) {
      const std::uint64_t left_out = bringers & ~mask;
      const gpu_thread& thread = (*this)[lowest_lane(left_out != 0 ? left_out : bringers)];
      report(
          {fault::sync_mask, thread.part.site, thread.number,
           format("lanes %s, which the mask 0x%" PRIx64 " names", list_lanes(mask).c_str(), mask),
           format("lanes %s arrive with that mask", list_lanes(bringers).c_str())},
          &thread.where);
      return;
    }
    unchecked &= ~bringers;
  }
}

// In a reduction by __shfl_down, a lane that has the distance's bit set has already been read for
// the last time. What it reads past the end of the active lanes never reaches the result, so that
// is a fault only if the neighbouring distances of a reduction fail to turn up.
void wave_state::check_sources(std::uint64_t active) {
  const unsigned distance = (*this)[lowest_lane(active)].part.distance;
  const bool may_be_reduction = distance != 0 && (distance & (distance - 1)) == 0;
  if (may_be_reduction) {
    if (active != tree_lanes_) {
      settle();
    }
    tree_lanes_ = active;
    tree_distances_ |= distance;
  }
  for (std::uint64_t left = active; left != 0; left &= left - 1) {
    const int lane = lowest_lane(left);
    const gpu_thread& thread = (*this)[lane];
    if (thread.part.source < 0 || (active & lane_bit(thread.part.source)) != 0) {
      continue;
    }
    if (!may_be_reduction || thread.part.distance != distance || (lane & distance) == 0) {
      report(inactive_read(lane, thread.part, active), &thread.where);
      return;
    }
    // Two lanes need only one step.
    if (!held_ && __builtin_popcountll(active) != 2) {
      held_ = {lane, thread.part};
    }
  }
}

void wave_state::settle() {
  if (held_ && (tree_distances_ & (held_->part.distance * 2 | held_->part.distance / 2)) == 0) {
    report(inactive_read(held_->lane, held_->part, tree_lanes_));
  }
  held_.reset();
  tree_distances_ = 0;
}

finding wave_state::inactive_read(int lane, const request& part, std::uint64_t active) const {
  return {fault::inactive_lane, part.site, (*this)[lane].number,
          "a source among the active lanes, " + list_lanes(active),
          format("lane %d reads lane %d", lane, part.source)};
}

}  // namespace warpsafe_sim
