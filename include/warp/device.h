// The host's only source of a width: the current device, checked against the table.
#pragma once

#include <warp/config.h>
#include <warp/detail/coverage.h>
#include <warp/detail/describe_device.h>

#include <atomic>
#include <cstring>
#include <mutex>

namespace warp {
namespace detail {

inline namespace WARPSAFE_DETAIL_TABLE {

inline status check_covered(const device& found) {
  for (const target& row : targets) {
    if (!covers(row.name, row.code, found.architecture)) {
      continue;
    }
    if (row.lanes == found.lanes) {
      return {};
    }
    return status::failure(status_code::unsupported_device,
                           "%s was built for %d lanes, but device %d (%s, %s) has %d; configure on "
                           "this machine with WARPSAFE_PROBE=RUN",
                           row.name, row.lanes, found.ordinal, found.name, found.architecture,
                           found.lanes);
  }
#define WARPSAFE_DETAIL_NAME(name, ...) " " name
  const char* const built = WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_NAME);
#undef WARPSAFE_DETAIL_NAME
  const auto processor_length = static_cast<int>(std::strcspn(found.architecture, ":"));
  return status::failure(status_code::unsupported_device,
                         "device %d (%s, %s, %d lanes) is not covered; add %.*s to "
                         "WARPSAFE_ARCHITECTURES and rebuild; this build has%s",
                         found.ordinal, found.name, found.architecture, found.lanes,
                         processor_length, found.architecture, built);
}

/// A processor's own GPU is often listed before the card that the build is for. Then the remedy is
/// to choose that card, not to build again.
inline status check_choice(const device& current) {
  const status covered = check_covered(current);
  int count = 0;
  if (covered.ok() || !device_count(count).ok()) {
    return covered;
  }
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    device other{};
    if (ordinal != current.ordinal && describe_device(ordinal, other).ok() &&
        check_covered(other).ok()) {
      return status::failure(covered.code(),
                             "%s. Device %d (%s) is covered; to use it, call warp::set_device(%d)",
                             covered.message(), ordinal, other.architecture, ordinal);
    }
  }
  return covered;
}

/// Apart from its caller, where static analysis would take the variadic failure() for a success.
inline status check_ordinal(int ordinal) {
  if (ordinal < max_devices) {
    return {};
  }
  return status::failure(status_code::limit_exceeded,
                         "the current device is number %d; expected one below %d; hide the "
                         "others from this process",
                         ordinal, max_devices);
}

/// Asks the runtime once for each device; later calls take no lock.
inline status cached_current_device(const device*& result) {
  struct slot {
    std::atomic<bool> ready{false};
    device value{};
  };
  static slot slots[max_devices];
  static std::mutex filling;

  int ordinal = 0;
  WARPSAFE_TRY(to_status(WARPSAFE_GPU(GetDevice)(&ordinal), "finding the current device"));
  WARPSAFE_TRY(check_ordinal(ordinal));
  // NOLINTNEXTLINE(clang-analyzer-security.ArrayBound): it cannot see into the variadic failure().
  slot& cached = slots[ordinal];
  if (!cached.ready.load(std::memory_order_acquire)) {
    const std::scoped_lock lock(filling);
    if (!cached.ready.load(std::memory_order_relaxed)) {
      WARPSAFE_TRY(describe_device(ordinal, cached.value));
      WARPSAFE_TRY(check_choice(cached.value));
      cached.ready.store(true, std::memory_order_release);
    }
  }
  result = &cached.value;
  return {};
}

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace detail

inline namespace WARPSAFE_DETAIL_TABLE {

/// Describes this thread's current device, or says what to add if the build does not cover it.
inline status current_device(device& result) {
  const device* cached = nullptr;
  WARPSAFE_TRY(detail::cached_current_device(cached));
  result = *cached;
  return {};
}

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace warp
