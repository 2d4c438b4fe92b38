// For --compare: follows, from register to register, which cross-lane operations a value came from.
#pragma once

#include <functional>
#include <unordered_map>

#include "run/isa/instruction.h"

namespace warp::detail::run {

/// What is known of a value, in all lanes together. A site is an instruction's number, or 0. Sites
/// are numbered in the order in which they first ran.
struct history {
  /// Ordered so that the larger is the better lead.
  enum class state : u8 {
    none,
    wrapped_shift,  ///< A 32-bit shift by the number of a lane above 31.
    active_lanes,   ///< The execution mask, which the compiler also counts for its own ends.
    vote,           ///< A comparison's mask, which is a ballot once it is used as a number.
    crossed,
    shifted_vote,  ///< A ballot that met a wrapped shift.
  };

  u32 site = 0;        ///< Where it first reached its state.
  u32 last_site = 0;   ///< The latest cross-lane operation that it went through.
  u32 steered_by = 0;  ///< One that only chose it, through a condition or an address.
  state reached = state::none;

  void merge(const history& other);
  /// The site to blame for what this value decides, when it is used as a number.
  [[nodiscard]] u32 lead() const { return reached >= state::active_lanes ? site : steered_by; }
};

class wave_history {
 public:
  using site_finder = std::function<u32(const wave&)>;

  /// For any instruction that does not access memory.
  void follow(const wave& w, const site_finder& site_here);

  [[nodiscard]] history of_sources(const wave& w, bool selectors) const;
  void set_results(const wave& w, const history& value);
  history& vector(int index) { return vectors_.at(index); }
  history& scalar(int index) { return scalars_.at(index); }

  /// The cross-lane operation that last decided which way the wave went.
  u32 branched_on = 0;
  std::unordered_map<u32, history> stack;

 private:
  [[nodiscard]] const history& at(const footprint::registers& range, int offset) const;
  [[nodiscard]] u32 lead_of_mask(const wave& w, int first) const;
  [[nodiscard]] u32 lead_of_condition(const wave& w, const history& sources) const;
  void follow_control(const wave& w, const history& sources);

  std::array<history, spare_register + 1> vectors_;
  std::array<history, slot::count> scalars_;
};

}  // namespace warp::detail::run
