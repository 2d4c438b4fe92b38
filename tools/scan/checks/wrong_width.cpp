// A constant that stands for the wave's width has the other width on some target.
#include <algorithm>

#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

bool stands_for_the_wave(const named_constant& constant, const constant_use& use) {
  const bool is_named = constant.hint >= name_hint::width;
  const bool is_used_so = use.deals_out_threads && use.is_in_wave_operation;
  if (constant.hint == name_hint::something_else) {
    return false;
  }
  if (constant.choice >= chosen_by::target) {
    return is_named || is_used_so || constant.choice == chosen_by::wavefront_macro;
  }
  // Groups of 32 are right on every target, so only a 64 is wrong by itself.
  return constant.number == wide_wave && (constant.hint == name_hint::wave_size ||
                                          (is_named && constant.choice == chosen_by::option) ||
                                          (is_named && use.is_in_wave_operation) || is_used_so);
}

const char* cause_of(chosen_by choice) {
  switch (choice) {
    case chosen_by::wavefront_macro:
      return ", chosen by __AMDGCN_WAVEFRONT_SIZE, which ROCm 7 no longer defines";
    case chosen_by::target:
      return ", chosen by a test of the target that misses this one";
    default:
      return " for every AMD target";
  }
}

}  // namespace

bool is_wrong_width(const evidence& about, const named_constant* constant) {
  const auto use = about.seen.constants.find(constant);
  return use != about.seen.constants.end() && constant->number != about.pass.lanes &&
         (constant->defined.is_users || constant->defined.file.empty()) &&
         stands_for_the_wave(*constant, use->second);
}

void check_wrong_width(const evidence& about, verdicts& out) {
  for (const auto& [constant, use] : about.seen.constants) {
    // What the host pass makes of a test of the target is host-device's concern.
    if (!is_wrong_width(about, constant) || about.is_by_chip() ||
        (about.kernel == nullptr && constant->choice == chosen_by::target)) {
      continue;
    }
    out.add(constant->defined.is_users ? constant->defined : use.at,
            {.summary = concat(constant->name, " is not this target's width"),
             .related = {place_of("used", use.at)},
             .expected = concat(about.pass.lanes, " lanes"),
             .found = concat(constant->number, cause_of(constant->choice)),
             .remedy = "use warpSize in kernels and hipDeviceProp_t::warpSize on the host, or make "
                       "the width a template argument that the host chooses"});
  }
}

}  // namespace warp::detail::scan
