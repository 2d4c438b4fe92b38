#include "loop_checks.h"

#include <map>
#include <mutex>
#include <set>

namespace warpsafe_sim {
namespace {

/// The calls that lead to a vote, and one loop around it.
using vote_in_loop = std::pair<std::vector<std::uintptr_t>, std::uintptr_t>;

std::mutex verdicts;
auto& trusted() { return lasting<std::set<vote_in_loop>>(); }
auto& suspects() { return lasting<std::map<vote_in_loop, std::function<void()>>>(); }

}  // namespace

void check_routes(const wave_state& wave, std::uint64_t active) {
  for (std::uint64_t unchecked = active; unchecked != 0;) {
    const std::uint64_t route = wave[lowest_lane(unchecked)].where.route();
    std::uint64_t alike = 0;
    std::uint64_t needed = 0;
    for (std::uint64_t left = unchecked; left != 0; left &= left - 1) {
      if (const gpu_thread& each = wave[lowest_lane(left)]; each.where.route() == route) {
        alike |= left & -left;
        needed |= each.part.source >= 0 ? lane_bit(each.part.source) : each.part.mask;
      }
    }
    // If two loops became one, lanes that have left the inner one may be back in it.
    const gpu_thread& thread = wave[lowest_lane(alike)];
    const std::uint64_t near =
        active | (thread.where.repeats_from_a_shared_start() ? wave.waiting : 0);
    if (const std::uint64_t others = needed & near & ~alike; others != 0) {
      report({fault::loop_route, thread.part.site, thread.number,
              "lanes that all reached the same test of the loop's end in each turn",
              format("lanes %s came round by one route and lanes %s by another",
                     list_lanes(alike).c_str(), list_lanes(others).c_str())},
             &thread.where);
      return;
    }
    unchecked &= ~alike;
  }
}

void note_vote(wave_state& wave, std::uint64_t active) {
  const gpu_thread& first = wave[lowest_lane(active)];
  std::uint64_t counted = 0;
  for (std::uint64_t left = active; left != 0; left &= left - 1) {
    counted |= wave[lowest_lane(left)].part.mask;
  }
  if (first.part.source >= 0 || (counted & ~active) == 0) {
    return;  // More lanes could not change the result of a shuffle, or of a whole tile's vote.
  }
  partial_vote vote{first.where.callers(), first.where, active};
  for (partial_vote& earlier : wave.votes) {
    if (earlier.callers != vote.callers) {
      continue;
    }
    if (const std::uintptr_t loop = first.where.since(earlier.where).loop; loop != 0) {
      const vote_in_loop key{vote.callers, loop};
      const std::scoped_lock lock(verdicts);
      if ((earlier.lanes & active) != 0) {
        trusted().insert(key);
      } else if ((earlier.lanes & counted) != 0 && trusted().count(key) == 0 && !suspects()[key]) {
        suspects()[key] = prepare_report(
            {fault::loop_exit, first.part.site, first.number,
             "all its lanes in one turn, or a lane that stays in the loop after it",
             format("lanes %s in one turn and lanes %s in a later one, each on its way out",
                    list_lanes(earlier.lanes).c_str(), list_lanes(active).c_str())},
            &first.where);
      }
    }
    earlier.lanes &= ~active;
  }
  for (std::uint64_t left = active; left != 0; left &= left - 1) {
    wave[lowest_lane(left)].has_voted_apart = true;
  }
  wave.votes.remove_if([](const partial_vote& earlier) { return earlier.lanes == 0; });
  wave.votes.push_back(std::move(vote));
}

void note_loop_exit(const wave_state& wave, int lane) {
  for (const partial_vote& vote : wave.votes) {
    if ((vote.lanes & lane_bit(lane)) == 0) {
      continue;
    }
    if (const auto [loop, has_come_as_far] = wave[lane].where.since(vote.where); has_come_as_far) {
      const std::scoped_lock lock(verdicts);
      trusted().insert({vote.callers, loop});
    }
  }
}

void report_untrusted_votes() {
  for (const auto& [key, report_it] : std::exchange(suspects(), {})) {
    if (trusted().count(key) == 0) {
      report_it();
    }
  }
}

}  // namespace warpsafe_sim
