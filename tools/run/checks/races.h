#pragma once

#include <optional>
#include <span>
#include <vector>

#include "run/machine/block_memory.h"

namespace warp::detail::run {

/// Finds two waves that touch the same shared memory with no barrier between them, one of them
/// changing it. The order in which they happened to run does not matter.
class race_check {
 public:
  void start_launch(const launch& work, std::span<const u8> shared);
  /// A new block, or a barrier that all waves have passed.
  void start_period();

  void before_access(const wave& w, const lane_access& access);
  /// Stores that met another wave's access are judged once it is known whether they changed
  /// anything.
  void after_instruction(const wave& w) {
    if (!doubtful_.empty()) [[unlikely]] {
      judge_stores(w);
    }
  }

 private:
  using wave_set = u32;

  struct cell {
    u32 period = 0;
    wave_set readers = 0;
    wave_set writers = 0;   // Of its present value, by plain stores.
    wave_set updaters = 0;  // By atomic operations.
    u8 first_reader = 0;
    bool is_swapped = false;  // A compare-and-swap loop starts with a plain load.
    // Instructions, as offsets in the code object.
    u32 first_read = 0;
    u32 later_read = 0;  // By another wave than the first reader.
    u32 write = 0;
    u32 update = 0;
  };

  struct doubtful_store {
    int lane;
    u32 index;
    u32 old_value;
    cell before;
  };

  void refine(const lane_access& access);
  [[nodiscard]] u32 value_of(u32 index) const;
  void judge_stores(const wave& w);
  enum class rival : u8 { reader, writer, updater };
  void report(const wave& w, int lane, u32 index, const cell& other, rival with);

  const launch* work_ = nullptr;
  std::span<const u8> shared_;
  std::vector<cell> cells_;
  int cell_shift_ = 2;  // A cell covers four bytes, until a smaller access is seen.
  u32 period_ = 0;
  std::vector<doubtful_store> doubtful_;
};

}  // namespace warp::detail::run
