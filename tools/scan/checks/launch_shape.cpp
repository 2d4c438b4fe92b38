// The launcher counts waves of one width, and the kernel counts waves of the other.
#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

constexpr const char* use_one_width =
    "size the launch by hipDeviceProp_t::warpSize, and count waves in the kernel by warpSize";

/// `row < rows`, where each group of threads in the grid takes one row.
void check_rows(const evidence& about, const calculation& step, verdicts& out) {
  const bool is_left = step.left.known != nullptr && step.left.known->reads_block_index;
  const value& row = is_left ? step.left : step.right;
  const value& grid = about.launched->grid.member("x");
  const cut* group = row.from.groups.of(wide_wave);
  const auto row_in = [&](int block) {
    return evaluate(row.known, about.seen.block, {.block = block});
  };
  if (group == nullptr || group->by_launch || row_in(0) != 0 || row.known->counter != nullptr ||
      row_in(1) != about.seen.block.threads() / wide_wave) {
    return;
  }
  const double covered = grid.scale * about.seen.block.threads() / wide_wave;
  const bool follows_width = grid.from.by_width || about.launched->block.blurred().from.by_width;
  const bool kernel_guesses = !group->by_width && follows_width && !about.seen.reads_width;
  const bool host_guesses = group->by_width && !follows_width;
  if (covered != 0.5 || !(about.pass.lanes == wide_wave ? host_guesses : kernel_guesses) ||
      is_wrong_width(about, group->origin)) {
    return;
  }
  out.add(host_guesses ? about.launched->at : group->at,
          {.summary = "the grid covers half of the rows",
           .related = {place_of("launch", about.launched->at), place_of("rows", group->at)},
           .expected = "the launcher and the kernel to give a row the same number of threads",
           .found = "32 threads a row in the launcher, and 64 in the kernel",
           .remedy = use_one_width});
}

/// `blockDim.x / warpSize` in a block of 32.
void check_wave_count(const evidence& about, const calculation& step, verdicts& out) {
  if (step.source->parts[0]->is == form::block_size && step.left.number() == narrow_wave &&
      !step.left.from.by_width && step.right.from.by_width && step.right.number() == wide_wave) {
    out.add(about.launched->at, {.summary = "the kernel counts no waves in this block",
                                 .related = {place_of("count", step.at)},
                                 .expected = "a block of at least one wave of 64 lanes",
                                 .found = "32 threads, which the kernel divides by the width",
                                 .remedy = use_one_width});
  }
}

}  // namespace

void check_launch_shape(const evidence& about, verdicts& out) {
  if (about.launched == nullptr || !about.seen.block.is_known || about.launched->is_by_chip ||
      about.launched->grid.blurred().from.disputed != nullptr) {
    return;
  }
  for (const calculation& step : about.seen.calculations) {
    const operation what = step.source->computes;
    if (step.source->is != form::arithmetic) {
      continue;
    }
    if ((what == operation::less || what == operation::less_equal) && !about.seen.reads_grid_size) {
      check_rows(about, step, out);
    } else if (what == operation::divide) {
      check_wave_count(about, step, out);
    }
  }
}

}  // namespace warp::detail::scan
