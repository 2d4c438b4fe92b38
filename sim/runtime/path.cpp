#include "path.h"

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
  level* own = top_;
  while (own != levels_.data() && own->frame != frame && own->frame < frame->caller) {
    --own;
  }
  if (own->frame != frame || own->return_address != frame->return_address) {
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
    if (a->outer_block != b->outer_block) {
      return three_way(a->outer_block, b->outer_block);
    }
    if (a->within_block != b->within_block) {
      return three_way(a->within_block, b->within_block);
    }
    if (a->turn != b->turn) {
      return three_way(a->turn, b->turn);
    }
  }
  return three_way(top_ - a, other.top_ - b);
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
