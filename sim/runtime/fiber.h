#pragma once

#include <boost/context/detail/fcontext.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>

#include <cstddef>

#include "sanitizer.h"

namespace warpsafe_sim {

/// The stack of one GPU thread. It sits on Boost's bare context switch because ASan must be told of
/// every switch, and because a faulted block's threads are dropped without unwinding them.
class fiber {
 public:
  /// `function` starts at the first resume() and must never return.
  fiber(void (*function)(), std::size_t index)
      : function_(function), stack_(allocator().allocate()) {
    // Without the offset, every thread's hottest frames would share a few cache sets.
    const std::size_t offset = index % 64 * 192;
    self_ = boost::context::detail::make_fcontext(static_cast<char*>(stack_.sp) - offset,
                                                  stack_.size - offset, start);
  }

  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;

  ~fiber() {
    if (has_asan()) {
      __asan_unpoison_memory_region(bottom(), stack_.size);
    }
    allocator().deallocate(stack_);
  }

  /// From the scheduler: runs the fiber until it suspends.
  void resume() {
    void* fake_stack = nullptr;
    leaving(&fake_stack, bottom(), stack_.size);
    self_ = boost::context::detail::jump_fcontext(self_, this).fctx;
    arrived(fake_stack, nullptr, nullptr);
  }

  /// From the fiber: returns to the scheduler.
  void suspend() {
    void* fake_stack = nullptr;
    leaving(&fake_stack, scheduler_bottom_, scheduler_size_);
    scheduler_ = boost::context::detail::jump_fcontext(scheduler_, nullptr).fctx;
    arrived(fake_stack, &scheduler_bottom_, &scheduler_size_);
  }

  [[nodiscard]] bool holds(const void* address) const {
    return address >= bottom() && address < stack_.sp;
  }

  static constexpr std::size_t stack_bytes = std::size_t{256} << 10;

 private:
  static boost::context::protected_fixedsize_stack allocator() { return {stack_bytes}; }

  static void start(boost::context::detail::transfer_t from) {
    auto* const self = static_cast<fiber*>(from.data);
    self->scheduler_ = from.fctx;
    arrived(nullptr, &self->scheduler_bottom_, &self->scheduler_size_);
    self->function_();
  }

  static void leaving(void** fake_stack, const void* next_bottom, std::size_t next_size) {
    if (has_asan()) {
      __sanitizer_start_switch_fiber(fake_stack, next_bottom, next_size);
    }
  }

  static void arrived(void* fake_stack, const void** last_bottom, std::size_t* last_size) {
    if (has_asan()) {
      __sanitizer_finish_switch_fiber(fake_stack, last_bottom, last_size);
    }
  }

  [[nodiscard]] void* bottom() const { return static_cast<char*>(stack_.sp) - stack_.size; }

  void (*function_)();
  boost::context::stack_context stack_;
  boost::context::detail::fcontext_t self_ = nullptr;
  boost::context::detail::fcontext_t scheduler_ = nullptr;
  const void* scheduler_bottom_ = nullptr;
  std::size_t scheduler_size_ = 0;
};

}  // namespace warpsafe_sim
