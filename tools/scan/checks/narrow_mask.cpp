// A mask with a bit for each of 64 lanes is kept, built or compared in 32 bits.
#include <algorithm>
#include <bit>

#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

constexpr std::int64_t lower_half = UINT32_MAX;
constexpr const char* use_64_bits =
    "keep masks in 64 bits: unsigned long long, 1ULL << lane, __popcll and __ffsll";

/// Whether one of lanes 32 to 63 can have its bit set.
bool has_upper_bits(const trace& seen, const exchange& mask) {
  const bool is_ballot =
      mask.source->is == form::wave && mask.source->exchanges == wave_operation::ballot;
  const formula* vote = is_ballot ? mask.input.known : nullptr;
  const guard votes{.condition = vote, .outer = mask.under};
  return has_upper_half(seen.block, &votes) && mask.members.number() != lower_half;
}

/// The highest bit of a mask that a loop picks, or 0 if this is no such step.
int last_bit_visited(const trace& seen, const calculation& step, const value& other) {
  const bool is_shift = step.source->computes == operation::shift_right;
  if (step.source->is != form::arithmetic ||
      (!is_shift && step.source->computes != operation::bit_and) || other.known == nullptr ||
      other.known->counter == nullptr || other.known->reads_thread) {
    return 0;
  }
  std::uint64_t last = 0;
  any_sample(seen.block, step.under, other.known, [&](const sample& at) {
    last = std::max<std::uint64_t>(last, evaluate(other.known, seen.block, at).value_or(0));
    return false;
  });
  return static_cast<int>(is_shift ? last : std::bit_width(last / 2));
}

/// The highest bit of the mask that any loop picks.
int last_bit_visited(const trace& seen, const exchange& mask) {
  int last = 0;
  for (const calculation& step : seen.calculations) {
    if (step.left.mask == &mask || step.right.mask == &mask) {
      last = std::max(
          last, last_bit_visited(seen, step, step.left.mask == &mask ? step.right : step.left));
    }
  }
  return last;
}

/// Code that also shifts the upper half down takes the mask apart on purpose.
bool is_taken_apart(const trace& seen, const exchange& mask) {
  return std::ranges::any_of(seen.calculations, [&](const calculation& step) {
    return step.left.mask == &mask && step.source->is == form::arithmetic &&
           step.source->computes == operation::shift_right && step.right.number() == narrow_wave;
  });
}

/// Whether the code tests which half a lane from this mask is in.
bool asks_for_half(const trace& seen, const exchange& mask) {
  return std::ranges::any_of(seen.calculations, [&](const calculation& step) {
    const operation what = step.source->computes;
    const auto limit = (step.left.lane_in == &mask ? step.right : step.left).number().value_or(0);
    return (step.left.lane_in == &mask || step.right.lane_in == &mask) &&
           (what == operation::less || what == operation::less_equal) &&
           (limit == narrow_wave || limit == narrow_wave - 1);
  });
}

/// Whether `bits` differs between lanes and yet never has one of the upper 32 set.
bool stays_in_lower_half(const trace& seen, const calculation& step, const formula* bits) {
  return bits != nullptr && bits->reads_thread &&
         !any_sample(seen.block, step.under, bits, [&](const sample& at) {
           return static_cast<std::uint64_t>(evaluate(bits, seen.block, at).value_or(-1)) >
                  lower_half;
         });
}

bool is_shifted_by_thread(const formula* bits) {
  return bits != nullptr && bits->reads_thread &&
         ((bits->is == term::arithmetic && bits->computes == operation::shift_left &&
           bits->type.bits == narrow_wave) ||
          std::ranges::any_of(bits->parts, is_shifted_by_thread));
}

std::string how_narrowed(const trace& seen, const calculation& step, const exchange& mask,
                         const value& other) {
  const node& source = *step.source;
  if (source.is == form::convert) {
    return concat("a conversion to ", int{source.type.bits}, " bits");
  }
  const bool is_test = is_equality(source.computes);
  if ((is_test || source.computes == operation::bit_and) && other.number() == lower_half) {
    return is_test ? "a comparison with 0xffffffff" : "a bitwise and with 0xffffffff";
  }
  if (source.computes == operation::bit_and && !other.from.by_width &&
      is_shifted_by_thread(other.known) &&
      evaluate(other.known, seen.block, {.thread = narrow_wave - 1}) &&
      !evaluate(other.known, seen.block, {.thread = narrow_wave + 1})) {
    return "bits that are picked by a 32-bit shift";
  }
  if (!other.from.by_width && last_bit_visited(seen, step, other) == narrow_wave - 1 &&
      last_bit_visited(seen, mask) < narrow_wave) {
    return "a loop over its first 32 bits";
  }
  const cut* lane = other.from.lanes.of(narrow_wave);
  if (lane == nullptr || other.from.cut_by(wide_wave) != nullptr ||
      other.from.groups.of(narrow_wave) != nullptr) {
    return "";
  }
  const bool picks_bits =
      source.computes == operation::bit_and || source.computes == operation::shift_right;
  return picks_bits && stays_in_lower_half(seen, step, other.known)
             ? "bits that are picked by a lane number below 32"
             : "";
}

void check_narrowing(const trace& seen, const calculation& step, verdicts& out) {
  const bool is_left = step.left.mask != nullptr;
  const exchange* mask = is_left ? step.left.mask : step.right.mask;
  if (mask == nullptr) {
    return;
  }
  const std::string how = how_narrowed(seen, step, *mask, is_left ? step.right : step.left);
  if (!how.empty() && has_upper_bits(seen, *mask) && !is_taken_apart(seen, *mask)) {
    out.add(step.at, {.summary = "a lane mask loses lanes 32 to 63",
                      .related = {place_of("mask", mask->at)},
                      .expected = "64 bits, one for each lane",
                      .found = how,
                      .remedy = use_64_bits});
  }
}

/// A lane that was found in the whole mask is used as if it were below 32.
void check_found_lane(const trace& seen, const calculation& step, verdicts& out) {
  const node& source = *step.source;
  const bool is_right = step.right.lane_in != nullptr;
  const exchange* mask = is_right ? step.right.lane_in : step.left.lane_in;
  if (mask == nullptr || source.is != form::arithmetic || !has_upper_bits(seen, *mask) ||
      asks_for_half(seen, *mask)) {
    return;
  }
  const cut* group = lane_cut(is_right ? step.left : step.right);
  if (is_right && source.computes == operation::shift_left && source.type.bits == narrow_wave) {
    out.add(step.at, {.summary = "a shift by a lane number assumes 32 bits",
                      .related = {place_of("mask", mask->at)},
                      .expected = "a shift by 0 to 31",
                      .found = "a shift by any lane that a mask of 64 bits has",
                      .remedy = use_64_bits});
  } else if (is_equality(source.computes) && group != nullptr && group->period == narrow_wave &&
             !group->is_subdivision) {
    out.add(step.at,
            {.summary = "a lane from a mask is compared with a lane number below 32",
             .related = {place_of("mask", mask->at), place_of("lane", group->at)},
             .expected = "a lane number from 0 to 63",
             .found = concat("a position in a group of ", describe(group->period, group->origin)),
             .remedy = "number the lanes by warpSize, or shift each group's own part of the mask "
                       "down first"});
  }
}

void check_shift(const trace& seen, const calculation& step, verdicts& out) {
  const node& source = *step.source;
  const formula* amount = step.right.known;
  if (source.is != form::arithmetic ||
      (source.type.bits != narrow_wave && step.left.mask == nullptr) || !step.right.from.by_width ||
      (source.computes != operation::shift_left && source.computes != operation::shift_right) ||
      has_unknown_limit(seen.block, step.under, amount)) {
    return;
  }
  std::int64_t by = 0;
  const bool overflows = any_sample(seen.block, step.under, amount, [&](const sample& at) {
    by = evaluate(amount, seen.block, at).value_or(0);
    return by < 0 || by >= (step.left.mask == nullptr ? narrow_wave : 2 * wide_wave);
  });
  if (overflows) {
    out.add(step.at, {.summary = "a shift by a lane number assumes 32 bits",
                      .expected = concat("a shift by 0 to ", source.type.bits - 1),
                      .found = concat("a shift by ", by, " in a wave of 64 lanes"),
                      .remedy = use_64_bits});
  }
}

void check_members(const evidence& about, const exchange& call, verdicts& out) {
  // HIP's shuffles read their mask only to assert on it.
  const bool is_harmless = call.source->is == form::wave && is_shuffle(call.source->exchanges) &&
                           !about.pass.has_assertions &&
                           call.group.number().value_or(0) <= narrow_wave;
  if (call.members.number() == lower_half && !is_harmless &&
      has_upper_half(about.seen.block, call.under)) {
    out.add(call.at,
            {.summary = concat("the mask of ", call.source->name, " names half of the wave"),
             .expected = "a mask of all 64 lanes that arrive",
             .found = "0xffffffff",
             .remedy = "pass __activemask() or a ballot, or call the form without a mask"});
  }
}

/// The opposite fault: 32 lanes never fill 64 bits.
void check_full_mask(const calculation& step, verdicts& out) {
  const node& source = *step.source;
  const bool is_test = source.is == form::arithmetic && is_equality(source.computes);
  const value& other = step.left.mask != nullptr ? step.right : step.left;
  if (is_test && (step.left.mask != nullptr || step.right.mask != nullptr) &&
      other.number() == -1 && !step.left.has_spare_bits && !step.right.has_spare_bits) {
    out.add(step.at, {.summary = "a lane mask is compared with 64 set bits",
                      .expected = "a comparison that 32 lanes can satisfy",
                      .found = "0xffffffffffffffff",
                      .remedy = "compare with __activemask(), or use __all"});
  }
}

}  // namespace

void check_narrow_mask(const evidence& about, verdicts& out) {
  for (const calculation& step : about.seen.calculations) {
    if (about.pass.lanes == wide_wave) {
      check_narrowing(about.seen, step, out);
      check_shift(about.seen, step, out);
      check_found_lane(about.seen, step, out);
    } else {
      check_full_mask(step, out);
    }
  }
  for (const exchange& call : about.seen.exchanges) {
    if (about.pass.lanes == wide_wave) {
      check_members(about, call, out);
    }
  }
}

}  // namespace warp::detail::scan
