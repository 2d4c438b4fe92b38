#pragma once

#include <iomanip>
#include <map>
#include <sstream>

#include "run/channel.h"

namespace warp::detail::run {

/// The work of every launch, added up for each kernel and target.
class statistics {
 public:
  void add(const message& launch) {
    totals& sum = by_kernel_[{launch.about.target, launch.about.kernel}];
    ++sum.launches;
    sum.counts += launch.counts;
    sum.scratch_bytes = std::max(sum.scratch_bytes, launch.scratch_bytes);
  }

  [[nodiscard]] std::string table() const {
    std::ostringstream text;
    const auto add_row = [&](const auto& target, const auto& kernel, const auto&... numbers) {
      ((text << std::setw(14) << numbers), ...);
      text << "  " << std::setw(7) << target << "  " << kernel << '\n';
    };
    add_row("target", "kernel", "launches", "instructions", "bytes-loaded", "bytes-stored",
            "stack-bytes");
    for (const auto& [key, sum] : by_kernel_) {
      add_row(key.first, key.second, sum.launches, sum.counts.instructions, sum.counts.bytes_loaded,
              sum.counts.bytes_stored, sum.scratch_bytes);
    }
    return text.str();
  }

 private:
  struct totals {
    u64 launches = 0;
    work_counts counts;
    u64 scratch_bytes = 0;
  };

  std::map<std::pair<std::string, std::string>, totals> by_kernel_;
};

}  // namespace warp::detail::run
