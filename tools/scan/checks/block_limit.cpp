// A block, grid or launch bound that is counted in waves is over its limit at one width.
#include <utility>

#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

constexpr const char* fix_the_threads = "fix the number of threads, and derive the number of waves";

void check_launch(const evidence& about, const launch& launched, verdicts& out) {
  const influences block = launched.block.blurred().from;
  if (!block.by_width || block.disputed != nullptr || launched.is_by_chip) {
    return;
  }
  if (const std::int64_t threads = launched.known_threads();
      threads > about.pass.max_block_threads) {
    out.add(block.multiplied == nullptr ? launched.at : block.multiplied->at,
            {.summary = concat("the block is too large at ", about.pass.lanes, " lanes"),
             .related = {place_of("launch", launched.at)},
             .kernel = launched.kernel == nullptr ? "" : launched.kernel->name,
             .expected = concat("at most ", about.pass.max_block_threads, " threads"),
             .found = concat(threads, " threads"),
             .remedy = fix_the_threads});
    return;
  }
  for (const std::string_view axis : axis_names) {
    const std::int64_t along = launched.block.member(axis).number().value_or(0) *
                               launched.grid.member(axis).number().value_or(0);
    if (std::cmp_greater(along, UINT32_MAX)) {
      out.add(launched.at,
              {.summary = concat("the grid is too large at ", about.pass.lanes, " lanes"),
               .kernel = launched.kernel == nullptr ? "" : launched.kernel->name,
               .expected = concat("fewer than 2^32 threads along ", axis),
               .found = concat(along, " threads"),
               .remedy = fix_the_threads});
    }
  }
}

void check_bound(const evidence& about, verdicts& out) {
  const value& bound = about.seen.launch_bound;
  const std::int64_t most = bound.number().value_or(0);
  if (bound.from.by_width && most > about.pass.max_block_threads) {
    out.add(about.kernel->launch_bound->at.is_users ? about.kernel->launch_bound->at
                                                    : about.kernel->defined,
            {.summary = concat("the launch bound is too large at ", about.pass.lanes, " lanes"),
             .expected = concat("at most ", about.pass.max_block_threads, " threads"),
             .found = concat(most, " threads"),
             .remedy = fix_the_threads});
  }
  if (about.launched == nullptr || about.launched->is_by_chip) {
    return;
  }
  const influences block = about.launched->block.blurred().from;
  const std::int64_t threads = about.launched->known_threads();
  if (most > 0 && threads > most && threads <= about.pass.max_block_threads &&
      block.disputed == nullptr && (block.by_width || bound.from.by_width)) {
    out.add(about.launched->at,
            {.summary = concat("the block is over the kernel's launch bound at ", about.pass.lanes,
                               " lanes"),
             .related = {place_of("bound", about.kernel->defined)},
             .expected = concat("at most ", most, " threads"),
             .found = concat(threads, " threads"),
             .remedy = "derive the block and the bound from the same number of threads"});
  }
}

}  // namespace

void check_block_limit(const evidence& about, verdicts& out) {
  if (about.kernel != nullptr) {
    check_bound(about, out);
  }
  for (const launch& launched : about.seen.launches) {
    check_launch(about, launched, out);
  }
}

}  // namespace warp::detail::scan
