// Usage: run_probe TARGET...
// Prints a probe record of the targets that have a device here. A device that contradicts its
// runtime gives a message and exit status 1.
#include <warp/detail/coverage.h>

#include <cstdio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "measure.h"

namespace {

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') {
      quoted += '\\';
    }
    quoted += letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return quoted + '"';
}

std::string json_target(std::string_view name, const warp::device& found) {
  const std::pair<const char*, long long> facts[] = {
      {"lanes", found.lanes},
      {"max_threads_per_block", found.max_threads_per_block},
      {"shared_memory_per_block", found.shared_memory_per_block},
      {"max_grid_x", found.max_grid_x},
      {"max_grid_y", found.max_grid_y},
  };
  std::string values;
  std::string evidence;
  for (const auto& [fact, value] : facts) {
    values += ", " + json_string(fact) + ": " + std::to_string(value);
    evidence += (evidence.empty() ? "" : ", ") + json_string(fact) + R"(: "measured")";
  }
  return R"({"name": )" + json_string(name) + R"(, "device": )" + json_string(found.name) + values +
         R"(, "evidence": {)" + evidence + "}}";
}

warp::status probe(const std::vector<std::string_view>& names) {
  int count = 0;
  const warp::status counted = warp::device_count(count);
  std::string summary = counted.ok() ? "" : std::string("no device: ") + counted.message();
  std::vector<warp::device> devices(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    WARPSAFE_TRY(warp::detail::describe_device(ordinal, devices[ordinal]));
    summary += std::string(ordinal == 0 ? "" : ", ") + devices[ordinal].architecture;
  }

  std::string targets;
  for (const std::string_view name : names) {
    for (warp::device& found : devices) {
      if (warp::detail::is_instance(name, found.architecture)) {
        WARPSAFE_TRY(warp::probe::measure(found.ordinal, found));
        targets += (targets.empty() ? "" : ", ") + json_target(name, found);
        break;
      }
    }
  }
  std::printf("warpsafe-probe {\"format\": 1, \"devices\": %s, \"targets\": [%s]}\n",
              json_string(summary.empty() ? "no device" : summary).c_str(), targets.c_str());
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  const warp::status result = probe({argv + 1, argv + argc});
  if (!result.ok()) {
    std::fprintf(stderr, "%s\n", result.message());
  }
  return result.ok() ? 0 : 1;
}
