#pragma once

#include "run/machine/cores.h"
#include "run/machine/launch.h"

namespace warp::detail::run {

struct dispatch_result {
  work_counts counts;
  bool trapped = false;
};

/// Runs every block of a launch. Throws report::refusal if it meets something that is not modelled.
dispatch_result dispatch(const launch& work, cores& host_cores);

}  // namespace warp::detail::run
