#pragma once

#include <string_view>

#include "run/machine/kernel.h"
#include "run/machine/wave.h"

namespace warp::detail::run {

constexpr int whole_wave = -1;

/// The addresses of the wave's instruction and of the calls that led there, innermost first.
std::vector<u64> call_stack(const wave& w);

report::place source_place(const std::string& label, const kernel& running,
                           const std::vector<u64>& stack);

// In these, `site` is the call stack to blame, if that is not the wave's own.

/// Adds the kernel, the wave's place in the grid and its source line.
finding located(finding fault, const wave& w, int lane, const std::vector<u64>& site = {});

/// True the first time that this kind of fault occurs at this place.
bool is_new_fault(const wave& w, std::string_view kind, const std::vector<u64>& site = {});

void deliver_fault(const wave& w, int lane, std::string_view kind, finding fault,
                   const std::vector<u64>& site = {});

/// Reports once for each place. `describe` gives the finding, and is called only then.
template <class Describe>
void report_fault(const wave& w, int lane, std::string_view kind, Describe describe) {
  if (is_new_fault(w, kind)) {
    deliver_fault(w, lane, kind, describe());
  }
}

}  // namespace warp::detail::run
