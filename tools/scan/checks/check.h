// A check is one file here, one name, one section of docs/scan.md and one file in tests/scan/cases.
#pragma once

#include "report/finding.h"
#include "scan/analysis/walker.h"

namespace warp::detail::scan {

using report::concat;

/// One walk. It is through host code if `kernel` is null.
struct evidence {
  const program& pass;  ///< The target's device pass.
  const trace& seen;
  const host_facts& host;
  const function* kernel = nullptr;
  const launch* launched = nullptr;

  /// The host asked for the card's name first, so this kernel may be for other targets alone.
  [[nodiscard]] bool is_by_chip() const { return launched != nullptr && launched->is_by_chip; }
};

/// Takes one check's findings about one walk.
class verdicts {
 public:
  verdicts(std::string_view kind, const evidence& about, std::vector<report::finding>& out)
      : kind_(kind), about_(about), out_(out) {}

  /// Fills in the kind, target, place and kernel. A place outside the user's files gives nothing.
  void add(const site& at, report::finding fault);

 private:
  std::string_view kind_;
  const evidence& about_;
  std::vector<report::finding>& out_;
};

report::place place_of(std::string label, const site& at);

/// The group in which `lane` is a thread's position, or null.
const cut* lane_cut(const value& lane);

/// "32, from WARP_SIZE" or "32".
std::string describe(std::int64_t number, const named_constant* origin);

/// Whether code that has this constant believes in another width than the target's.
bool is_wrong_width(const evidence& about, const named_constant* constant);

void check_host_device(const evidence& about, verdicts& out);
void check_wrong_width(const evidence& about, verdicts& out);
void check_narrow_mask(const evidence& about, verdicts& out);
void check_lane_arithmetic(const evidence& about, verdicts& out);
void check_lane_stride(const evidence& about, verdicts& out);
void check_too_wide(const evidence& about, verdicts& out);
void check_wave_slots(const evidence& about, verdicts& out);
void check_block_limit(const evidence& about, verdicts& out);
void check_launch_shape(const evidence& about, verdicts& out);

struct check {
  std::string_view name;
  void (*run)(const evidence&, verdicts&);
};

inline constexpr auto checks = std::to_array<check>({
    {.name = "host-device", .run = check_host_device},
    {.name = "wrong-width", .run = check_wrong_width},
    {.name = "narrow-mask", .run = check_narrow_mask},
    {.name = "lane-arithmetic", .run = check_lane_arithmetic},
    {.name = "lane-stride", .run = check_lane_stride},
    {.name = "too-wide", .run = check_too_wide},
    {.name = "wave-slots", .run = check_wave_slots},
    {.name = "block-limit", .run = check_block_limit},
    {.name = "launch-shape", .run = check_launch_shape},
});

}  // namespace warp::detail::scan
