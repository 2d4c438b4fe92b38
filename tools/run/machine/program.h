#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <vector>

#include "run/isa/instruction_set.h"
#include "run/machine/comgr.h"

namespace warp::detail::run {

/// What decodes the code of one device.
struct decoder {
  explicit decoder(const target& device) : text(device), meanings(device) {}

  disassembler text;
  instruction_set meanings;
};

/// Instructions that follow each other up to a branch, or a load from global memory.
struct straight_run {
  std::vector<instruction_ptr> steps;
  u64 end = 0;
  bool ends_with_global_load = false;
  u32 instructions = 0;  ///< Including those that need no step.
};

/// Machine code, decoded when it is first reached. Any thread may ask.
class program {
 public:
  program(decoder& decoding, u64 begin, u64 size);
  program(const program&) = delete;
  program& operator=(const program&) = delete;
  ~program();

  /// Null if `pc` is outside the code.
  const straight_run* run_at(u64 pc) {
    const u64 offset = pc - begin_;
    if (offset >= size_ || offset % 4 != 0) [[unlikely]] {
      return nullptr;
    }
    const straight_run* const known =
        std::atomic_ref(starts_[offset / 4]).load(std::memory_order_acquire);
    return known != nullptr ? known : decode_run(pc);
  }

  disassembler::line line_at(u64 address) { return decoder_->text.decode(address, begin_ + size_); }
  [[nodiscard]] const target& device() const { return decoder_->meanings.device(); }

 private:
  const straight_run* decode_run(u64 pc);

  decoder* decoder_;
  u64 begin_;
  u64 size_;
  const straight_run** starts_;  // One for each word. Only the pages in use take memory.
  std::mutex mutex_;
  std::deque<straight_run> runs_;
};

}  // namespace warp::detail::run
