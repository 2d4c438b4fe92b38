#include "run/targets.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "run/text.h"

namespace warp::detail::run {
namespace {

constexpr std::array families{
    chip_family{.members = "gfx90a",
                .generic = "",
                .isa = generation::gfx9,
                .lanes = 64,
                .has_ecc_and_xnack = true,
                .scratch_is_buffer = true},
    chip_family{.members = "gfx942",
                .generic = "gfx9-4-generic",
                .isa = generation::gfx9,
                .lanes = 64,
                .has_ecc_and_xnack = true,
                .fp8_is_fnuz = true},
    chip_family{.members = "gfx950",
                .generic = "gfx9-4-generic",
                .isa = generation::gfx9,
                .lanes = 64,
                .shared_bytes = 160 * 1024,
                .shared_granule = 1280,
                .has_ecc_and_xnack = true},
    chip_family{.members = "gfx1030 gfx1031 gfx1032 gfx1034 gfx1035 gfx1036",
                .generic = "gfx10-3-generic",
                .isa = generation::gfx10,
                .lanes = 32,
                .packs_thread_ids = false,
                .scratch_is_buffer = true},
    chip_family{.members = "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151",
                .generic = "gfx11-generic",
                .isa = generation::gfx11,
                .lanes = 32},
    chip_family{.members = "gfx1201 gfx1200",
                .generic = "gfx12-generic",
                .isa = generation::gfx12,
                .lanes = 32},
};

[[noreturn]] void refuse(const std::string& summary, const std::string& expected,
                         std::string_view found, const std::string& remedy) {
  throw report::refusal({.kind = "usage",
                         .summary = summary,
                         .expected = expected,
                         .found = concat('\'', found, '\''),
                         .remedy = remedy});
}

target find_chip(std::string_view name) {
  for (const chip_family& family : families) {
    const std::vector<std::string_view> members = split(family.members, " ");
    if (name == family.generic) {
      return {.chip = std::string(members.front()), .family = &family};
    }
    if (std::ranges::find(members, name) != members.end()) {
      return {.chip = std::string(name), .family = &family};
    }
  }
  refuse("unknown target", "one of " + known_targets(), name,
         "name an AMD chip as --offload-arch does: an MI300 is gfx942, and an RX 7900 is gfx1100");
}

target parse_target(std::string_view entry) {
  const std::string_view name = entry.substr(0, entry.find(':'));
  target parsed = find_chip(name.empty() ? entry : name);
  const bool has_features = parsed.family->has_ecc_and_xnack;
  parsed.sramecc = has_features;  // As these cards are shipped.

  std::set<std::string_view> seen;
  for (const std::string_view setting : split(entry.substr(name.size()), ":")) {
    const std::string_view feature = setting.substr(0, setting.size() - 1);
    const bool is_known = (feature == "sramecc" || feature == "xnack") &&
                          (setting.back() == '+' || setting.back() == '-');
    if (!has_features || !is_known || !seen.insert(feature).second) {
      refuse("bad target feature",
             has_features ? "sramecc and xnack at most once each, followed by + or -"
                          : "no feature, since " + parsed.chip + " has none",
             entry, "write it as in gfx942:xnack-, or leave the features out");
    }
    (feature == "xnack" ? parsed.xnack : parsed.sramecc) = setting.back() == '+';
  }
  return parsed;
}

}  // namespace

std::string target::id() const {
  if (!family->has_ecc_and_xnack) {
    return chip;
  }
  return concat(chip, ":sramecc", sramecc ? '+' : '-', ":xnack", xnack ? '+' : '-');
}

std::vector<target> parse_targets(std::string_view list) {
  std::string lowered(list);
  std::ranges::transform(lowered, lowered.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  const std::vector<std::string_view> entries = split(lowered, ",; \t\r\n");
  if (entries.empty() || entries.size() > max_devices) {
    refuse("bad list of targets", concat("1 to ", max_devices, " targets, one for each device"),
           list.substr(0, 200), "write it as in --arch gfx942, or --arch gfx942,gfx1100");
  }
  std::vector<target> targets(entries.size());
  std::ranges::transform(entries, targets.begin(), parse_target);
  return targets;
}

std::string known_targets() {
  std::string chips;
  std::string generics;
  for (const chip_family& family : families) {
    chips += concat(chips.empty() ? "" : " ", family.members);
    if (generics.find(family.generic) == std::string::npos) {
      generics += concat(' ', family.generic);
    }
  }
  return chips + generics;
}

}  // namespace warp::detail::run
