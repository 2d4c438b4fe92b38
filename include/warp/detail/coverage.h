// Which devices can run a target's code. This decides no width: the device reports its own.
#pragma once

#include <warp/target.h>

#include <initializer_list>
#include <string_view>

namespace warp::detail {

constexpr bool starts_with(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}

/// LLVM's AMDGPU user guide, "AMDGPU Generic Processors".
constexpr bool in_amd_family(std::string_view family, std::string_view processor) {
  if (family == "gfx9-generic") {
    return starts_with(processor, "gfx90") && processor != "gfx908" && processor != "gfx90a";
  }
  if (family == "gfx9-4-generic") {
    return starts_with(processor, "gfx94") || starts_with(processor, "gfx95");
  }
  if (family == "gfx11-generic") {
    return starts_with(processor, "gfx110") || starts_with(processor, "gfx115");
  }
  if (family == "gfx12-generic") {
    return starts_with(processor, "gfx120");
  }
  if (family == "gfx13-generic") {
    return starts_with(processor, "gfx131");
  }
  // The others spell out their members' first digits: gfx10-3-generic has gfx1030 to gfx1036.
  const auto dash = family.find('-');
  return dash != std::string_view::npos && processor.size() == dash + 2 &&
         starts_with(processor, family.substr(0, dash)) && processor[dash] == family[dash + 1];
}

/// A target that names a feature, as in gfx90a:xnack+, needs the device in that mode.
constexpr bool covers_target_id(std::string_view target, std::string_view device) {
  const std::string_view wanted = target.substr(0, target.find(':'));
  const std::string_view processor = device.substr(0, device.find(':'));
  for (target.remove_prefix(wanted.size()); !target.empty();) {
    const std::string_view feature = target.substr(0, target.find(':', 1));
    if (device.find(feature) == std::string_view::npos) {
      return false;
    }
    target.remove_prefix(feature.size());
  }
  return wanted == processor || in_amd_family(wanted, processor);
}

/// Whether a device of the `wanted` kind finds code among `built`, whatever modes `wanted` leaves
/// open: gfx90a needs code for gfx90a, or for both gfx90a:xnack+ and gfx90a:xnack-.
constexpr bool covers_every_mode(std::initializer_list<std::string_view> built,
                                 std::string_view wanted) {
  for (const std::string_view ecc : {":sramecc+", ":sramecc-"}) {
    for (const std::string_view xnack : {":xnack+", ":xnack-"}) {
      const auto excludes = [](std::string_view name, std::string_view mode) {
        return name.find(mode.substr(0, mode.size() - 1)) != std::string_view::npos &&
               name.find(mode) == std::string_view::npos;
      };
      bool served = excludes(wanted, ecc) || excludes(wanted, xnack);
      for (const std::string_view name : built) {
        served = served || (!excludes(name, ecc) && !excludes(name, xnack) &&
                            covers_target_id(name.substr(0, name.find(':')), wanted));
      }
      if (!served) {
        return false;
      }
    }
  }
  return true;
}

/// 90 for sm_90 and sm_90a; 0 for a name that is not NVIDIA's.
constexpr int compute_capability(std::string_view name) {
  int number = 0;
  if (starts_with(name, "sm_")) {
    for (const char digit : name.substr(3)) {
      number = digit >= '0' && digit <= '9' ? number * 10 + (digit - '0') : number;
    }
  }
  return number;
}

/// Whether the device is the target's own chip, so that measuring it says something of the target.
constexpr bool is_instance(std::string_view target, std::string_view device) {
  const int capability = compute_capability(target);
  return capability != 0 ? capability == compute_capability(device)
                         : covers_target_id(target, device);
}

/// Whether the device can run the target's code. NVIDIA's machine code runs on later cards of one
/// major version and its PTX on any later card; suffix a limits both to one chip, f to one major.
constexpr bool covers(std::string_view target, target_code code, std::string_view device) {
  const int built = compute_capability(target);
  if (built == 0 || target.back() == 'a') {
    return is_instance(target, device);
  }
  const int found = compute_capability(device);
  const bool any_major = code != target_code::machine && target.back() != 'f';
  return found >= built && (any_major || found / 10 == built / 10);
}

}  // namespace warp::detail
