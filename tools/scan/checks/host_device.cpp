// Host code sizes or chooses a launch by a constant that device passes see differently.
#include <cctype>

#include "scan/checks/check.h"

namespace warp::detail::scan {

void check_host_device(const evidence& about, verdicts& out) {
  for (const disputed_use& use : about.seen.disputed_uses) {
    const node& read = *use.read;
    const dispute& device = about.host.disputed.at(&read);
    const bool is_function = read.is == form::function;
    const bool has_name = !read.name.empty() && std::isdigit(read.name[0]) == 0;
    const std::string_view name = has_name ? read.name : "this value";
    report::finding fault{
        .summary =
            concat("host and device code disagree on ", is_function ? "a template argument" : name),
        .target = device.pass->target,
        .related = {place_of("used", use.at)},
        .expected = concat(is_function ? device.callee->name : concat(device.number), ", as in ",
                           device.pass->target, "'s device code"),
        .found = concat(is_function ? read.callee->name : concat(read.number),
                        " in the host pass, which uses it in ", use.purpose),
        .remedy =
            "take the width from hipDeviceProp_t::warpSize on the host, since the host pass "
            "has no target"};
    if (read.is == form::declare) {
      fault.expected = "the same assignments in every pass";
      fault.found =
          concat("one under an #if that tests the target; host code uses it in ", use.purpose);
    }
    if (read.origin != nullptr) {
      fault.related.push_back(place_of("defined", read.origin->defined));
    }
    out.add(read.at, fault);
  }
}

}  // namespace warp::detail::scan
