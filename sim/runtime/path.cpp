#include "path.h"

#include <algorithm>

namespace warpsafe_sim {

void path::clear() {
  constexpr std::size_t usual_depth = 8;
  if (levels_.empty()) {
    levels_.resize(usual_depth);
  }
  top_ = levels_.data();
  *top_ = {};
}

inline path::level& path::push() {
  if (top_ == &levels_.back()) {
    const std::size_t depth = levels_.size();
    levels_.resize(2 * depth);
    top_ = &levels_[depth - 1];
  }
  return *++top_;
}

void path::call(const frame_record* frame) {
  // Stacks grow downwards, so a level below the caller's belongs to a call that has returned.
  level* const root = levels_.data();
  level* caller = top_;
  while (caller != root && caller->frame < frame->caller) {
    --caller;
  }
  const bool is_traced = caller != root && caller->frame == frame->caller;
  if (is_traced) {
    top_ = caller;
  }
  while (top_ != root && top_->frame <= frame) {
    --top_;
  }
  // The addresses of code without hooks are in no useful order.
  const std::uintptr_t block = top_->block;
  push() = {
      block, is_traced ? frame->return_address : 0, 0, frame, frame->return_address, 0, unbounded,
      0};
}

bool path::visit(const frame_record* frame, std::uintptr_t address) {
  level* const own = level_of(frame);
  if (own == nullptr) {
    call(frame);
    top_->block = address;
    return false;
  }

  const std::uintptr_t previous = own->block;
  top_ = own;
  while (address > top_->last || address < top_->first) {
    --top_;
  }
  const bool turns = address <= previous;
  if (turns && top_->first == address && top_->last == previous) {
    ++top_->turn;
  } else if (turns) {
    push() = {previous, unbounded - address, 1, frame, frame->return_address, address, previous, 0};
  }
  top_->block = address;
  return turns;
}

int path::compare(const path& other) const {
  const level* a = levels_.data();
  const level* b = other.levels_.data();
  while (a != top_ && b != other.top_) {
    ++a;
    ++b;
    if (a->order() != b->order()) {
      return a->order() < b->order() ? -1 : 1;
    }
  }
  return three_way(top_ - a, other.top_ - b);
}

std::uint64_t path::route() const {
  std::uint64_t hash = 0;
  for (const level* each = top_; each != levels_.data(); --each) {
    hash = hash * 31 + each->route;
  }
  return hash;
}

bool path::repeats_from_a_shared_start() const {
  return std::any_of(levels_.data(), end(), [](const level& each) { return each.shares_start; });
}

path::progress path::since(const path& earlier) const {
  const auto [now, then] =
      std::mismatch(levels_.data(), end(), earlier.levels_.data(), earlier.end(),
                    [](const level& a, const level& b) { return a.order() == b.order(); });
  if (now == end() || then == earlier.end() || now->first == 0 || then->outer_block < now->first ||
      then->outer_block > now->last) {
    return {};
  }
  // In its first turn, a loop has no level yet.
  const bool was_repeating = then->first == now->first && then->last == now->last;
  const std::uint64_t turns = now->turn - (was_repeating ? then->turn : 0);
  const std::uintptr_t block = now == top_ ? now->block : now[1].outer_block;
  return {now->last, turns > 1 || block >= then[was_repeating ? 1 : 0].outer_block};
}

std::vector<std::uintptr_t> path::callers() const {
  std::vector<std::uintptr_t> addresses;
  for (const level* each = top_; each != levels_.data(); --each) {
    if (each->first == 0) {
      addresses.push_back(each->return_address);
    }
  }
  return addresses;
}

}  // namespace warpsafe_sim
