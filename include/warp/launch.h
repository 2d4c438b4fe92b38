#pragma once

#include <warp/detail/entry.h>
#include <warp/detail/launch_kernel.h>
#include <warp/device.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace warp {

/// How much to launch, in units that hold at any width. The count is rounded up to whole blocks, so
/// a body checks its own bounds. `y` is the grid's second dimension, read as blockIdx.y.
struct work {
  enum class unit : std::uint8_t { thread, wave, block };
  unit counted_in;
  std::int64_t count;
  std::int64_t y;
};

constexpr work threads(std::int64_t count, std::int64_t y = 1) {
  return {work::unit::thread, count, y};
}
constexpr work waves(std::int64_t count, std::int64_t y = 1) {
  return {work::unit::wave, count, y};
}
constexpr work blocks(std::int64_t count, std::int64_t y = 1) {
  return {work::unit::block, count, y};
}

namespace detail {

inline status check_stream(stream_t stream, const device& current) {
  if (stream == nullptr) {
    return {};
  }
  auto capture = WARPSAFE_GPU(StreamCaptureStatusNone);
  WARPSAFE_TRY(to_status(WARPSAFE_GPU(StreamIsCapturing)(stream, &capture), "querying the stream"));
  if (capture != WARPSAFE_GPU(StreamCaptureStatusNone)) {
    return {};  // Asking a capturing stream for its device can invalidate the capture.
  }
  int owner = 0;
  WARPSAFE_TRY(to_status(stream_device(stream, &owner), "finding the stream's device"));
  if (owner == current.ordinal) {
    return {};
  }
  return status::failure(status_code::invalid_argument,
                         "stream belongs to device %d, but the current device is %d; call "
                         "warp::set_device(%d) first",
                         owner, current.ordinal, owner);
}

inline status check_limit(const char* what, std::int64_t wanted, std::int64_t limit,
                          const device& current) {
  if (wanted <= limit) {
    return {};
  }
  return status::failure(status_code::limit_exceeded,
                         "the launch needs %lld %s, but device %d (%s) allows %lld; split the work",
                         static_cast<long long>(wanted), what, current.ordinal,
                         current.architecture, static_cast<long long>(limit));
}

inline namespace WARPSAFE_DETAIL_TABLE {

template <int Lanes, class Body>
status launch_at_width(const Body& body, work amount, stream_t stream, const device& current) {
  constexpr std::int64_t block = checked_threads<Body, Lanes>;
  constexpr std::int64_t shared = shared_bytes<Body, Lanes>;
  std::int64_t grid = amount.count;
  if (amount.counted_in != work::unit::block) {
    grid = divide_up(grid, amount.counted_in == work::unit::wave ? block / Lanes : block);
  }
  const std::int64_t max_grid = std::min(current.max_grid_x, max_threads_in_grid_x / block);
  WARPSAFE_TRY(check_limit("threads a block", block, current.max_threads_per_block, current));
  WARPSAFE_TRY(check_limit("shared bytes", shared, current.shared_memory_per_block, current));
  WARPSAFE_TRY(check_limit("blocks in x", grid, max_grid, current));
  WARPSAFE_TRY(check_limit("blocks in y", amount.y, current.max_grid_y, current));
  return to_status(launch_kernel(entry<Lanes, Body>,
                                 dim3(static_cast<unsigned>(grid), static_cast<unsigned>(amount.y)),
                                 dim3(block), stream, body),
                   "launching a kernel");
}

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace detail

inline namespace WARPSAFE_DETAIL_TABLE {

/// Runs `body` on the current device, with grid and block derived from that device's width.
/// It never allocates or waits, and may be called from any thread and under graph capture.
///
/// Body is a trivially copyable functor (see docs/writing-kernels.md) with
///
///     static constexpr int block_threads(int lanes);
///     template <int Lanes> __device__ void operator()(warp::wave<Lanes>) const;
///
/// If it declares `template <int Lanes> struct shared`, the call also gets the block's one.
template <class Body>
status launch(const Body& body, work amount, stream_t stream) {
  static_assert(std::is_trivially_copyable_v<Body>,
                "warpsafe: a body is copied to the device as bytes; hold pointers, not containers");
  if (amount.count < 0 || amount.y < 0) {
    return status::failure(status_code::invalid_argument,
                           "launch: amount is %lld by %lld; expected no negative count",
                           static_cast<long long>(amount.count), static_cast<long long>(amount.y));
  }
  if (amount.count == 0 || amount.y == 0) {
    return {};
  }
  const device* current = nullptr;
  WARPSAFE_TRY(detail::cached_current_device(current));
  WARPSAFE_TRY(detail::check_stream(stream, *current));

  // The device matched a row of the table, so its width is one of the build's.
  if constexpr (detail::build_has_width<32> && detail::build_has_width<64>) {
    return current->lanes == 32 ? detail::launch_at_width<32>(body, amount, stream, *current)
                                : detail::launch_at_width<64>(body, amount, stream, *current);
  } else {
    return detail::launch_at_width<targets[0].lanes>(body, amount, stream, *current);
  }
}

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace warp
