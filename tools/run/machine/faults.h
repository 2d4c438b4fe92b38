#pragma once

#include <string_view>

#include "run/machine/wave.h"

namespace warp::detail::run {

constexpr int whole_wave = -1;

/// Adds the kernel, the wave's place in the grid and its source line.
finding located(finding fault, const wave& w, int lane);

/// True the first time that this kind of fault occurs at the wave's instruction.
bool is_new_fault(const wave& w, std::string_view kind);

void deliver_fault(const wave& w, int lane, std::string_view kind, finding fault);

/// Reports once for each place. `describe` gives the finding, and is called only then.
template <class Describe>
void report_fault(const wave& w, int lane, std::string_view kind, Describe describe) {
  if (is_new_fault(w, kind)) {
    deliver_fault(w, lane, kind, describe());
  }
}

}  // namespace warp::detail::run
