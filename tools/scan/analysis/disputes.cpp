#include "scan/analysis/disputes.h"

#include <algorithm>

namespace warp::detail::scan {

void find_disputes(const program& host, const program& device, disputes& found) {
  for (const auto& [key, declared] : host.host_variables) {
    const auto count_in = [key = key](const program& pass) {
      const auto count = pass.chosen_assignments.find(key);
      return count == pass.chosen_assignments.end() ? 0 : count->second;
    };
    if (device.host_variables.contains(key) && count_in(host) != count_in(device)) {
      found.try_emplace(declared, dispute{.pass = &device});
    }
  }
  for (const auto& [key, reads] : host.host_reads) {
    const auto counterparts = device.host_reads.find(key);
    const bool is_paired =
        counterparts != device.host_reads.end() && counterparts->second.size() == reads.size();
    for (std::size_t index = 0; index < reads.size(); ++index) {
      const node& read = *reads[index];
      if (read.is == form::width) {
        continue;
      }
      if (is_paired) {
        const node& other = *counterparts->second[index];
        if (other.number != read.number) {
          found.try_emplace(
              &read, dispute{.pass = &device, .number = other.number, .callee = other.callee});
        }
      } else if (read.origin != nullptr && read.origin->choice >= chosen_by::target &&
                 read.origin->number == read.number) {
        // The device pass skips this code, or expands it otherwise. It may still have the constant.
        const auto other = std::ranges::find_if(device.constants, [&](const named_constant& each) {
          return each.name == read.origin->name && each.defined.file == read.origin->defined.file;
        });
        if (other != device.constants.end() && other->number != read.number) {
          found.try_emplace(&read, dispute{.pass = &device, .number = other->number});
        }
      }
    }
  }
}

}  // namespace warp::detail::scan
