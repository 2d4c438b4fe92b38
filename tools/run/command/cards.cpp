#include "run/command/cards.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

namespace warp::detail::run {
namespace {

/// The driver gives gfx90a as 90010: two decimal digits each for the minor version and the
/// stepping.
std::string chip_in(const std::filesystem::path& node) {
  std::ifstream properties(node / "properties");
  std::string key;
  for (u64 value = 0; properties >> key >> value;) {
    if (key == "gfx_target_version") {
      return concat("gfx", value / 10000, std::hex, value / 100 % 100, value % 100);
    }
  }
  return "";
}

}  // namespace

std::optional<std::string> find_card(const std::vector<target>& wanted) {
  // AMD's runtime reads its topology from this variable too. A container may see the host's
  // topology without being given its cards.
  const char* const modelled = std::getenv("HSA_MODEL_TOPOLOGY");
  if (modelled == nullptr && access("/dev/kfd", R_OK | W_OK) != 0) {
    return std::nullopt;
  }
  const std::filesystem::path topology =
      modelled != nullptr ? modelled : "/sys/class/kfd/kfd/topology";
  std::error_code unreadable;
  for (const auto& node : std::filesystem::directory_iterator(topology / "nodes", unreadable)) {
    std::string chip = chip_in(node);
    if (std::ranges::find(wanted, chip, &target::chip) != wanted.end()) {
      return chip;
    }
  }
  return std::nullopt;
}

}  // namespace warp::detail::run
