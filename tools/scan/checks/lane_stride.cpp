// Work is laid out for groups of one size, and taken by groups of the other. Some of it is then
// skipped or done twice, with no wave operation involved.
#include <algorithm>

#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

using maybe_number = std::optional<std::int64_t>;

class layouts {
 public:
  layouts(const evidence& about, verdicts& out) : about_(about), seen_(about.seen), out_(out) {}

  void check_lane_step(const value& lane, const stride& loop, const guard* under);
  void check_group_step(const stride& loop);
  void check_pitch(const value& group, const value& pitch, const calculation& step);
  void check_sum(const value& base, const value& added, const calculation& step);

 private:
  [[nodiscard]] maybe_number rise(const value& number, const sample& to) const;
  [[nodiscard]] const cut* numbered_group(const value& number) const;
  [[nodiscard]] bool is_mistaken_count(const cut& group, const value& count,
                                       maybe_number found) const;
  void report(const cut& group, const site& use, const std::string& summary, std::int64_t expected,
              std::int64_t found);

  const evidence& about_;
  const trace& seen_;
  verdicts& out_;
};

maybe_number layouts::rise(const value& number, const sample& to) const {
  const maybe_number first = evaluate(number.known, seen_.block, {});
  const maybe_number second = evaluate(number.known, seen_.block, to);
  return first && second ? maybe_number(*second - *first) : std::nullopt;
}

/// The cut whose groups `number` counts, one by one.
const cut* layouts::numbered_group(const value& number) const {
  for (const int period : {narrow_wave, wide_wave}) {
    const cut* group = number.from.groups.of(period);
    if (group != nullptr && !group->is_subdivision && number.known != nullptr &&
        number.known->counter == nullptr && rise(number, {.thread = period - 1}) == 0 &&
        rise(number, {.thread = period}) == 1) {
      return group;
    }
  }
  return nullptr;
}

/// Whether `found` is the block's number of groups only at the other width.
bool layouts::is_mistaken_count(const cut& group, const value& count, maybe_number found) const {
  return count.known != nullptr && (seen_.block.is_known || count.known->reads_block_size) &&
         !group.by_launch && group.by_width != count.from.by_width &&
         group.by_width == (group.period == seen_.lanes) &&
         found == seen_.block.threads() / other_width(group.period) && found > 0;
}

void layouts::report(const cut& group, const site& use, const std::string& summary,
                     std::int64_t expected, std::int64_t found) {
  if (is_wrong_width(about_, group.origin)) {
    return;
  }
  out_.add(
      group.by_width || group.by_launch ? use : group.at,
      {.summary = summary,
       .related = {place_of("groups", group.at), place_of("used", use)},
       .expected = concat(expected, ", for groups of ", describe(group.period, group.origin)),
       .found = concat(found, ", so some work is ", found > expected ? "skipped" : "done twice"),
       .remedy = "use one size for both: warpSize throughout, or 32 throughout"});
}

/// `for (i = lane; ...; i += 32)`
void layouts::check_lane_step(const value& lane, const stride& loop, const guard* under) {
  const cut* group = lane_cut(lane);
  const std::int64_t step = loop.step.number().value_or(0);
  if (group == nullptr || group->is_subdivision || step != other_width(group->period) ||
      group->by_width == loop.step.from.by_width ||
      (group->by_width ? group->period : step) != seen_.lanes ||
      (group->by_width && step == wide_wave) ||  // Each lane may take two elements.
      (step < group->period && !has_upper_half(seen_.block, under))) {
    return;
  }
  report(*group, loop.at, "a loop over lanes steps by the other width", group->period, step);
}

/// `for (row = wave; ...; row += blockDim.x / 32)`
void layouts::check_group_step(const stride& loop) {
  const cut* group = numbered_group(loop.start);
  const maybe_number step = evaluate(loop.step.known, seen_.block, {});
  if (group != nullptr && is_mistaken_count(*group, loop.step, step)) {
    report(*group, loop.at, "a loop over waves counts them by the other width",
           seen_.block.threads() / group->period, step.value_or(0));
  }
}

/// `threadIdx.x / 32 * warpSize`
void layouts::check_pitch(const value& group, const value& pitch, const calculation& step) {
  const cut* rows =
      pitch.from.by_width && pitch.number() == seen_.lanes ? numbered_group(group) : nullptr;
  if (rows != nullptr && !rows->by_width && rows->period != seen_.lanes) {
    report(*rows, step.at, "groups of a fixed size are laid out one wave apart", rows->period,
           seen_.lanes);
  }
}

void layouts::check_sum(const value& base, const value& added, const calculation& step) {
  if (const cut* lanes = lane_cut(added)) {
    // `for (first = 0; ...; first += 32) use(first + lane)`
    const auto loop =
        std::ranges::find(seen_.strides, without_conversions(base.known), &stride::counter);
    if (loop != seen_.strides.end() && loop->start.number()) {
      check_lane_step(added, *loop, step.under);
    }
    // `wave * 32 + lane`
    if (lanes->by_width && lanes->period == wide_wave &&
        base.from.groups.of(wide_wave) != nullptr && base.from.lanes.of(wide_wave) == nullptr &&
        rise(base, {.thread = wide_wave}) == narrow_wave &&
        has_upper_half(seen_.block, step.under) &&
        !has_unknown_limit(seen_.block, step.under, added.known)) {
      report(*lanes, step.at, "waves of 64 lanes are laid out 32 apart", wide_wave, narrow_wave);
    }
    return;
  }

  // `blockIdx.x * 4 + wave`, unless a loop goes on from there to the block's other rows.
  const cut* group = numbered_group(added);
  if (group == nullptr || base.known == nullptr || !base.known->reads_block_index ||
      base.known->reads_thread || added.known->reads_block_index) {
    return;
  }
  const maybe_number each_block = rise(base, {.block = 1});
  const bool goes_on = std::ranges::any_of(seen_.strides, [&](const stride& loop) {
    return loop.step.from.by_width && loop.step.known != nullptr &&
           !loop.step.known->reads_block_index &&
           evaluate(loop.step.known, seen_.block, {}) == seen_.block.threads() / group->period;
  });
  if (!goes_on && is_mistaken_count(*group, base, each_block)) {
    report(*group, step.at, "a block's waves are counted by the other width",
           seen_.block.threads() / group->period, each_block.value_or(0));
  }
}

}  // namespace

void check_lane_stride(const evidence& about, verdicts& out) {
  layouts found(about, out);
  for (const stride& loop : about.seen.strides) {
    found.check_lane_step(loop.start, loop, loop.under);
    found.check_group_step(loop);
  }
  for (const calculation& step : about.seen.calculations) {
    if (step.source->is != form::arithmetic) {
      continue;
    }
    for (const auto& [one, other] :
         {std::pair(&step.left, &step.right), {&step.right, &step.left}}) {
      if (step.source->computes == operation::multiply) {
        found.check_pitch(*one, *other, step);
      } else if (step.source->computes == operation::add) {
        found.check_sum(*one, *other, step);
      }
    }
  }
}

}  // namespace warp::detail::scan
