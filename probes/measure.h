// Measures the current device by running code on it. Used by the run probe and by ctest.
#pragma once

#include <warp/buffer.h>
#include <warp/detail/describe_device.h>
#include <warp/detail/intrinsics.h>
#include <warp/detail/launch_kernel.h>

#include <cstdint>
#include <vector>

namespace warp::probe {

struct observation {
  std::uint64_t ballot;  ///< Of a vote in which every thread says yes.
  std::uint32_t leader;  ///< The thread whose value a shuffle from lane 0 delivered.
  std::uint32_t ran;
};

static __global__ void observe(observation* threads) {
  threads[threadIdx.x] = {detail::ballot(true), detail::shuffle(threadIdx.x, 0, warpSize), 1};
}

inline status expect_equal(const device& found, const char* what, int measured, int reported) {
  if (measured == reported) {
    return {};
  }
  return status::failure(status_code::runtime_error,
                         "device %d (%s) showed %d %s, but its runtime reports %d", found.ordinal,
                         found.architecture, measured, what, reported);
}

/// Fills `found`, and fails unless the device behaves as its runtime's properties say.
inline status measure(int ordinal, device& found) {
  WARPSAFE_TRY(set_device(ordinal));
  WARPSAFE_TRY(detail::describe_device(ordinal, found));
  const int limit = found.max_threads_per_block;

  std::vector<observation> seen(limit + 1);
  buffer<observation> threads;
  WARPSAFE_TRY(threads.upload(seen));
  WARPSAFE_TRY(to_status(detail::launch_kernel(observe, 1, limit, nullptr, threads.data()),
                         "launching at the thread limit"));
  WARPSAFE_TRY(threads.download(seen));

  int ran = 0;
  int led_by_first = 0;
  for (const observation& thread : seen) {
    ran += static_cast<int>(thread.ran);
    led_by_first += thread.ran != 0 && thread.leader == 0 ? 1 : 0;
  }
  WARPSAFE_TRY(expect_equal(found, "threads in a block at the limit", ran, limit));
  WARPSAFE_TRY(
      expect_equal(found, "lanes by ballot", __builtin_popcountll(seen[0].ballot), found.lanes));
  WARPSAFE_TRY(expect_equal(found, "lanes by shuffle", led_by_first, found.lanes));

  const bool accepted = detail::launch_kernel(observe, 1, limit + 1, nullptr, threads.data()) ==
                        WARPSAFE_GPU(Success);
  static_cast<void>(WARPSAFE_GPU(GetLastError)());  // The refusal was expected.
  return expect_equal(found, "threads accepted in a block", accepted ? limit + 1 : limit, limit);
}

}  // namespace warp::probe
