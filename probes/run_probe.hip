// Usage: run_probe TARGET...
// Prints a probe record of the targets that have a device here. A device that contradicts its
// runtime gives a message and exit status 1.
#include <unistd.h>
#include <warp/detail/coverage.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>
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

constexpr const char* narrowed_marker = "WARPSAFE_PROBE_NARROWED";

/// HIP loads no code for the devices that follow one without code, such as an integrated GPU listed
/// first. In that case the probe starts again with only the covered ones visible.
[[maybe_unused]] void hide_uncovered_devices(const std::vector<warp::device>& devices,
                                             const std::vector<std::string_view>& names,
                                             char** argv) {
  const char* listed = std::getenv("HIP_VISIBLE_DEVICES");
  listed = listed != nullptr ? listed : std::getenv("CUDA_VISIBLE_DEVICES");
  std::istringstream entries(listed != nullptr ? listed : "");
  std::string visible;
  bool saw_uncovered = false;
  bool is_blocked = false;
  for (const warp::device& found : devices) {
    std::string entry = std::to_string(found.ordinal);
    if (std::string own; std::getline(entries, own, ',')) {
      entry = own;
    }
    const bool covered = std::any_of(names.begin(), names.end(), [&](std::string_view name) {
      return warp::detail::is_instance(name, found.architecture);
    });
    saw_uncovered = saw_uncovered || !covered;
    if (covered) {
      is_blocked = is_blocked || saw_uncovered;
      visible += (visible.empty() ? "" : ",") + entry;
    }
  }
  if (is_blocked && std::getenv(narrowed_marker) == nullptr) {
    setenv(narrowed_marker, visible.c_str(), 1);
    setenv("HIP_VISIBLE_DEVICES", visible.c_str(), 1);
    execv(argv[0], argv);
    std::perror("cannot start the probe again");
  }
}

warp::status probe(int argc, char** argv) {
  const std::vector<std::string_view> names(argv + 1, argv + argc);
  int count = 0;
  const warp::status counted = warp::device_count(count);
  std::string summary = counted.ok() ? "" : std::string("no device: ") + counted.message();
  std::vector<warp::device> devices(count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    WARPSAFE_TRY(warp::detail::describe_device(ordinal, devices[ordinal]));
    summary += std::string(ordinal == 0 ? "" : ", ") + devices[ordinal].architecture;
  }
#ifdef WARPSAFE_BACKEND_HIP
  hide_uncovered_devices(devices, names, argv);
#endif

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
  const char* const visible = std::getenv(narrowed_marker);
  std::printf(
      "warpsafe-probe {\"format\": 1, \"devices\": %s, \"visible\": %s, \"targets\": [%s]}\n",
      json_string(summary.empty() ? "no device" : summary).c_str(),
      json_string(visible != nullptr ? visible : "").c_str(), targets.c_str());
  return {};
}

}  // namespace

int main(int argc, char** argv) {
  const warp::status result = probe(argc, argv);
  if (!result.ok()) {
    std::fprintf(stderr, "%s\n", result.message());
  }
  return result.ok() ? 0 : 1;
}
