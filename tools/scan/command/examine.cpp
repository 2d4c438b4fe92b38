#include "scan/command/examine.h"

#include <algorithm>
#include <ranges>

#include "scan/analysis/disputes.h"
#include "scan/checks/check.h"

namespace warp::detail::scan {
namespace {

/// The functions that have a body, with callers before what they call.
std::vector<const function*> callers_first(const program& code) {
  std::vector<const function*> order;
  std::unordered_set<const function*> visited;
  const std::function<void(const function&)> visit = [&](const function& each) {
    if (visited.insert(&each).second) {
      for (const function* mentioned : each.mentions) {
        visit(*mentioned);
      }
      if (each.body != nullptr) {
        order.push_back(&each);
      }
    }
  };
  std::ranges::for_each(code.functions, visit);
  std::ranges::reverse(order);
  return order;
}

/// Overloads share a name, and the passes share nothing else.
std::string identity_of(const function& kernel) {
  return concat(kernel.name, '\n', kernel.defined.file, ':', kernel.defined.line);
}

/// Host code as it runs with a device of one width.
struct host_run {
  trace seen;
  std::set<std::string> named_kernels{};
  std::multimap<std::string, const launch*> launches{};
};

class examination {
 public:
  explicit examination(const std::vector<std::unique_ptr<program>>& passes);

  std::vector<report::finding> findings;

 private:
  void walk_host(const program& host);
  void walk_device(const program& pass);
  [[nodiscard]] bool is_for_other_width(const program& pass, const function& kernel) const;
  void walk_kernel(const program& pass, const function& kernel, const launch* launched);
  void run_checks(const evidence& about);

  host_facts facts_;
  std::map<int, host_run> runs_;
};

examination::examination(const std::vector<std::unique_ptr<program>>& passes) {
  const program& host = *passes.front();
  for (std::size_t index = 1; index < passes.size(); ++index) {
    find_disputes(host, *passes[index], facts_.disputed);
    facts_.max_block_threads = passes[index]->max_block_threads;
  }
  walk_host(host);
  for (std::size_t index = 1; index < passes.size(); ++index) {
    const program& pass = *passes[index];
    run_checks({.pass = pass, .seen = runs_.at(pass.lanes).seen, .host = facts_});
    walk_device(pass);
  }
}

/// Both widths are walked whatever the targets are, to tell a kernel that only the other launches.
void examination::walk_host(const program& host) {
  const std::vector<const function*> order = callers_first(host);
  for (const function& each : host.functions) {
    if (each.is_kernel) {
      facts_.launchers.insert(&each);
    }
  }
  for (const function* each : std::views::reverse(order)) {
    if (std::ranges::any_of(each->mentions, [&](const function* mentioned) {
          return facts_.launchers.contains(mentioned);
        })) {
      facts_.launchers.insert(each);
    }
  }
  for (const int lanes : {narrow_wave, wide_wave}) {
    runs_[lanes].seen.lanes = lanes;
  }
  for (const function* root : order) {
    if (root->is_for_device && !facts_.launchers.contains(root)) {
      continue;  // It counts as host code only where host code calls it.
    }
    if (std::ranges::none_of(
            runs_, [&](const auto& run) { return run.second.seen.reached.contains(root); })) {
      for (auto& [lanes, run] : runs_) {
        walker(host, &facts_, run.seen).run(*root, nullptr);
      }
    }
  }
  for (auto& [lanes, run] : runs_) {
    for (const function* reached : run.seen.reached) {
      if (reached->is_kernel) {
        run.named_kernels.insert(identity_of(*reached));
      }
    }
    for (const launch& launched : run.seen.launches) {
      if (launched.kernel != nullptr) {
        run.launches.emplace(identity_of(*launched.kernel), &launched);
      }
    }
  }
}

bool examination::is_for_other_width(const program& pass, const function& kernel) const {
  const std::string identity = identity_of(kernel);
  const host_run& here = runs_.at(pass.lanes);
  const int other = other_width(pass.lanes);
  const bool is_named_here = here.named_kernels.contains(identity);
  if (is_named_here != runs_.at(other).named_kernels.contains(identity)) {
    return !is_named_here;
  }
  const auto [first, last] = here.launches.equal_range(identity);
  if (std::ranges::count(kernel.width_arguments, other) == 0 ||
      std::any_of(first, last, [](const auto& entry) { return !entry.second->is_conditional; })) {
    return false;
  }
  // The walk cannot follow the host's choice, but kernel<32> beside kernel<64> shows what it is.
  return std::ranges::any_of(pass.functions, [&](const function& sibling) {
    return sibling.pattern == kernel.pattern &&
           sibling.width_arguments.size() == kernel.width_arguments.size() &&
           !std::ranges::equal(kernel.width_arguments, sibling.width_arguments,
                               [&](std::int64_t own, std::int64_t its) {
                                 return own != other || its != pass.lanes;
                               });
  });
}

void examination::walk_device(const program& pass) {
  std::unordered_set<const function*> called;
  for (const function& each : pass.functions) {
    called.insert(each.mentions.begin(), each.mentions.end());
  }
  for (const function& each : pass.functions) {
    if (each.body == nullptr || !each.is_for_device) {
      continue;
    }
    if (!each.is_kernel) {
      if (each.is_exported && !called.contains(&each)) {
        walk_kernel(pass, each, nullptr);  // Another file's kernel may call it.
      }
      continue;
    }
    if (is_for_other_width(pass, each)) {
      continue;
    }
    const auto [first, last] = runs_.at(pass.lanes).launches.equal_range(identity_of(each));
    std::set<std::string> walked;
    for (auto entry = first; entry != last; ++entry) {
      const launch& launched = *entry->second;
      std::string shape =
          concat(launched.grid.member("x").scale, launched.grid.blurred().from.by_width,
                 launched.block.blurred().from.by_width, launched.is_by_chip);
      for (const std::string_view axis : axis_names) {
        shape += concat(' ', launched.block.member(axis).number().value_or(0));
      }
      shape += concat(' ', launched.shared_bytes.number().value_or(0));
      for (const value& given : launched.arguments) {
        shape += concat(' ', is_width(given.number().value_or(0)) ? given.number().value_or(0) : 0);
      }
      if (walked.insert(shape).second) {
        walk_kernel(pass, each, &launched);
      }
    }
    if (walked.empty()) {
      walk_kernel(pass, each, nullptr);
    }
  }
}

void examination::walk_kernel(const program& pass, const function& kernel, const launch* launched) {
  trace seen;
  seen.lanes = pass.lanes;
  const std::int64_t threads = launched == nullptr ? 0 : launched->known_threads();
  if (threads > 0 && threads <= pass.max_block_threads &&
      launched->block.blurred().from.disputed == nullptr) {
    seen.block.is_known = true;
    for (std::size_t axis = 0; axis < axis_names.size(); ++axis) {
      seen.block.size.at(axis) =
          static_cast<int>(launched->block.member(axis_names.at(axis)).number().value_or(1));
    }
  }
  walker(pass, nullptr, seen).run(kernel, launched);
  run_checks({.pass = pass, .seen = seen, .host = facts_, .kernel = &kernel, .launched = launched});
}

void examination::run_checks(const evidence& about) {
  for (const check& each : checks) {
    verdicts out(each.name, about, findings);
    each.run(about, out);
  }
}

}  // namespace

std::vector<report::finding> examine(const std::vector<std::unique_ptr<program>>& passes) {
  return examination(passes).findings;
}

}  // namespace warp::detail::scan
