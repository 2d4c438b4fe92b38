// A shuffle, tile or library primitive needs more lanes than the target's wave has.
#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

/// What goes past the wave, if anything does.
std::string excess_of(const exchange& call, int lanes) {
  const wave_operation what = call.source->exchanges;
  const std::int64_t group = call.group.number().value_or(0);
  const bool is_by_index = what == wave_operation::shuffle;
  // An index that is computed from the thread's number is meant to wrap round.
  const bool is_meant =
      !is_by_index || (call.lane.known != nullptr && !call.lane.known->reads_thread);
  const bool is_wrapped = call.group.number() && group <= lanes && !call.group.from.by_width;
  if (is_shuffle(what) && is_meant && call.farthest >= lanes && call.farthest < wide_wave &&
      !is_wrapped && !call.lane.from.by_width) {
    return concat(is_by_index ? "a read of lane " : "a distance of ",
                  describe(call.farthest, call.lane.from.origin));
  }
  const bool stays_inside = what == wave_operation::shuffle_xor && call.distances != 0;
  return group == wide_wave && group > lanes && !stays_inside
             ? concat("a width of ", describe(group, call.group.from.origin))
             : "";
}

}  // namespace

void check_too_wide(const evidence& about, verdicts& out) {
  if (about.is_by_chip()) {
    return;
  }
  for (const exchange& call : about.seen.exchanges) {
    // A tile is named where it is made.
    if (call.source->is != form::wave || call.source->is_in_tile ||
        is_wrong_width(about, call.group.from.origin) ||
        is_wrong_width(about, call.lane.from.origin)) {
      continue;
    }
    const std::string excess = excess_of(call, about.pass.lanes);
    if (!excess.empty()) {
      out.add(call.at, {.summary = concat(call.source->name, " reaches past the wave"),
                        .expected = concat("at most ", about.pass.lanes, " lanes"),
                        .found = excess,
                        .remedy = "span warpSize lanes, and combine waves through shared memory"});
    }
  }
}

}  // namespace warp::detail::scan
