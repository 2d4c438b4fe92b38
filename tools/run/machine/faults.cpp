#include "run/machine/faults.h"

#include <algorithm>
#include <array>

#include "run/machine/block.h"
#include "run/machine/code_object.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

/// Whether a frame is the program's own, rather than ROCm's or the compiler's.
bool is_users(const source_frame& frame) {
  constexpr std::array foreign{"/usr/include/",     "/include/hip/",     "/lib/clang/",
                               "/include/c++/",     "/include/rocprim/", "/include/hipcub/",
                               "/include/rocwmma/", "/include/thrust/"};
  return !frame.file.empty() && std::ranges::none_of(foreign, [&](const char* part) {
    return contains(frame.file, part);
  });
}

std::string describe(const source_frame& frame) {
  if (frame.file.empty()) {
    return frame.function;
  }
  return frame.line == 0 ? frame.file : concat(frame.file, ':', frame.line);
}

void add_source_place(finding& fault, const kernel& running, std::vector<u64> stack) {
  const auto from_entry = static_cast<i64>(stack.back() - running.entry);
  for (u64& address : stack) {
    address -= running.code->base();
  }
  const std::vector<source_frame> frames = running.code->symbolize(stack);
  auto site = std::ranges::find_if(frames, is_users);
  if (site == frames.end()) {
    site =
        std::ranges::find_if(frames, [](const source_frame& frame) { return !frame.file.empty(); });
  }
  if (site == frames.end()) {
    fault.file =
        concat(report::without_parameters(running.name), '+', hex{static_cast<u64>(from_entry)});
    fault.note = "compile with -gline-tables-only to get the file and line";
    return;
  }
  fault.file = site->file;
  fault.line = site->line;
  std::transform(std::make_reverse_iterator(site), frames.rend(), std::back_inserter(fault.inside),
                 describe);
  std::transform(site + 1, frames.end(), std::back_inserter(fault.callers), describe);
}

std::string coordinates(const extent& at) {
  return concat('(', at[0], ", ", at[1], ", ", at[2], ')');
}

}  // namespace

std::vector<u64> call_stack(const wave& w) {
  constexpr std::size_t deepest = 16;
  std::vector<u64> stack{w.current != nullptr ? w.current->address : w.pc};
  for (auto next = w.return_addresses.rbegin();
       next != w.return_addresses.rend() && stack.size() < deepest; ++next) {
    stack.push_back(*next - 4);
  }
  return stack;
}

report::place source_place(const std::string& label, const kernel& running,
                           const std::vector<u64>& stack) {
  finding holder;
  add_source_place(holder, running, stack);
  return {.label = label, .file = holder.file, .line = holder.line};
}

finding located(finding fault, const wave& w, int lane, const std::vector<u64>& site) {
  const launch& work = w.owner->work();
  fault.target = work.device->chip;
  fault.kernel = work.code->name;
  fault.where = "block " + coordinates(w.owner->id());
  if (lane == whole_wave) {
    fault.where += concat(", wave ", w.index);
  } else {
    const extent& shape = w.owner->threads();
    const u32 thread = w.index * w.lanes + lane;
    fault.where += concat(", thread ",
                          coordinates({thread % shape[0], thread / shape[0] % shape[1],
                                       thread / shape[0] / shape[1]}),
                          ", lane ", lane, " of wave ", w.index);
  }
  add_source_place(fault, *work.code, site.empty() ? call_stack(w) : site);
  return fault;
}

bool is_new_fault(const wave& w, std::string_view kind, const std::vector<u64>& site) {
  return !w.is_twin() &&
         w.owner->work().code->code->is_new_fault(site.empty() ? call_stack(w) : site, kind);
}

void deliver_fault(const wave& w, int lane, std::string_view kind, finding fault,
                   const std::vector<u64>& site) {
  fault.kind = kind;
  w.owner->work().host->report(located(std::move(fault), w, lane, site));
}

}  // namespace warp::detail::run
