#include "scan/checks/check.h"

namespace warp::detail::scan {

void verdicts::add(const site& at, report::finding fault) {
  if (!at.is_users) {
    return;
  }
  fault.kind = kind_;
  fault.target = fault.target.empty() ? about_.pass.target : fault.target;
  fault.file = at.file;
  fault.line = at.line;
  if (about_.kernel != nullptr && about_.kernel->is_kernel) {
    fault.kernel = about_.kernel->name;
  }
  std::erase_if(fault.related, [&](const report::place& other) {
    return other.file.empty() || (other.file == fault.file && other.line == fault.line);
  });
  out_.push_back(std::move(fault));
}

report::place place_of(std::string label, const site& at) {
  return {.label = std::move(label), .file = std::string(at.file), .line = at.line};
}

const cut* lane_cut(const value& lane) {
  const formula* known = without_conversions(lane.known);
  return known == nullptr ? nullptr : known->lane_of;
}

std::string describe(std::int64_t number, const named_constant* origin) {
  return origin == nullptr ? concat(number) : concat(number, ", from ", origin->name);
}

}  // namespace warp::detail::scan
