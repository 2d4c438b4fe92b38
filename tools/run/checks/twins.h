#pragma once

#include <bitset>
#include <memory>

#include "run/checks/twin_memory.h"
#include "run/isa/instruction.h"

namespace warp::detail::run {

/// Copies of one wave that differ from it only in what undefined values they were given. A twin's
/// register is kept up only while it differs from the wave's.
class twins {
 public:
  /// One more copy, with no difference at all, shows what the wave itself is about to store.
  static constexpr int mirror = twin_count;

  void forget();

  /// Whether the instruction touches a register that differs.
  [[nodiscard]] bool affect(const wave& w, const footprint& touches) const {
    return has_any_ && affect_registers(w, touches);
  }

  /// Executes the wave's current instruction in one copy. The wave itself must not have yet.
  const wave& execute(const wave& w, int twin);

  /// After the wave has executed it too, notes which registers now differ.
  void compare(const wave& w, origin_id origin);

  /// Where the difference in the current instruction's operands came from, best for these lanes.
  [[nodiscard]] origin_id origin(const wave& w, lane_mask lanes) const;

  /// Whether a scalar source of the current instruction differs.
  [[nodiscard]] bool has_differing_source(const wave& w) const;
  void forget_results(const wave& w);

  twin_memory stack;

 private:
  [[nodiscard]] bool affect_registers(const wave& w, const footprint& touches) const;

  std::array<std::unique_ptr<wave>, twin_count + 1> copies_;
  bool has_any_ = false;
  int differing_vectors_ = 0;
  std::bitset<slot::count> differing_scalars_;
  std::array<lane_mask, spare_register + 1> differing_lanes_{};
  std::array<origin_id, spare_register + 1> vector_origins_{};
  std::array<origin_id, slot::count> scalar_origins_{};
};

}  // namespace warp::detail::run
