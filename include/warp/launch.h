#pragma once

#include <warp/detail/entry.h>
#include <warp/detail/launch_kernel.h>
#include <warp/device.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

namespace warp {

/// How much to launch, in units that hold at any width. The count is rounded up to whole blocks, so
/// a body checks its own bounds. `y` and `z` are the grid's other dimensions, in blocks.
struct work {
  enum class unit : std::uint8_t { thread, wave, block };
  unit counted_in;
  std::int64_t count;
  std::int64_t y;
  std::int64_t z = 1;
};

constexpr work threads(std::int64_t count, std::int64_t y = 1, std::int64_t z = 1) {
  return {work::unit::thread, count, y, z};
}
constexpr work waves(std::int64_t count, std::int64_t y = 1, std::int64_t z = 1) {
  return {work::unit::wave, count, y, z};
}
constexpr work blocks(std::int64_t count, std::int64_t y = 1, std::int64_t z = 1) {
  return {work::unit::block, count, y, z};
}

/// The block's launch_options::dynamic_shared_bytes, uninitialised.
template <class T>
[[nodiscard]] __device__ T* dynamic_shared() {
  static_assert(alignof(T) <= alignof(detail::packet),
                "warpsafe: dynamic shared memory is aligned to 16 bytes; ask for no more");
  return static_cast<T*>(detail::dynamic_shared_memory());
}

/// In a dependent launch, every thread calls this before it touches global memory. It also lets
/// the next dependent start. In any other launch it returns at once.
__device__ inline void await_previous_kernel() { detail::await_previous_kernel(); }

namespace detail {

inline status check_stream(stream_t stream, const device& current) {
  if (is_default_stream(stream)) {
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

inline status check_options(const launch_options& options) {
  if (options.dynamic_shared_bytes >= 0 && options.cluster_blocks >= 1) {
    return {};
  }
  return status::failure(status_code::invalid_argument,
                         "launch: dynamic_shared_bytes is %d and cluster_blocks is %d; expected at "
                         "least 0 and at least 1",
                         options.dynamic_shared_bytes, options.cluster_blocks);
}

inline status check_whole_clusters(std::int64_t grid, int cluster_blocks) {
  if (grid % cluster_blocks == 0) {
    return {};
  }
  return status::failure(status_code::invalid_argument,
                         "launch: the grid has %lld blocks in x; expected a multiple of %d "
                         "(cluster_blocks)",
                         static_cast<long long>(grid), cluster_blocks);
}

inline namespace WARPSAFE_DETAIL_TABLE {

/// Calls `action(width)` with the device's width as a constant.
template <class Action>
status at_width(const device& current, Action action) {
  // The device matched a row of the table, so its width is one of the build's.
  if constexpr (build_has_width<32> && build_has_width<64>) {
    return current.lanes == 32 ? action(std::integral_constant<int, 32>{})
                               : action(std::integral_constant<int, 64>{});
  } else {
    return action(std::integral_constant<int, targets[0].lanes>{});
  }
}

/// Holds one block to the device's limits, and opts in to more shared memory where it needs that.
template <int Lanes, class Body>
status prepare_block(const launch_options& options, const device& current) {
  constexpr std::int64_t fixed = shared_bytes<Body, Lanes>;
  const std::int64_t shared = fixed + options.dynamic_shared_bytes;
  WARPSAFE_TRY(check_limit("threads a block", checked_threads<Body, Lanes>,
                           current.max_threads_per_block, current));
  WARPSAFE_TRY(check_limit("threads in z", block_z<Body, Lanes>, current.max_block_z, current));
  WARPSAFE_TRY(check_limit("shared bytes", fixed, current.shared_memory_per_block, current));
  WARPSAFE_TRY(check_limit("shared bytes", shared, current.shared_memory_with_opt_in, current));
  WARPSAFE_TRY(
      check_limit("blocks a cluster", options.cluster_blocks, current.max_cluster_blocks, current));
  if (shared <= current.shared_memory_per_block) {
    return {};
  }
  return to_status(allow_shared_memory<entry<Lanes, Body>>(current),
                   "opting in to more shared memory");
}

template <int Lanes, class Body>
status launch_at_width(const Body& body, work amount, stream_t stream,
                       const launch_options& options, const device& current) {
  constexpr std::int64_t block = checked_threads<Body, Lanes>;
  constexpr extent shape = block_shape<Body>(Lanes);
  std::int64_t grid = amount.count;
  if (amount.counted_in != work::unit::block) {
    grid = divide_up(grid, amount.counted_in == work::unit::wave ? block / Lanes : block);
  }
  const std::int64_t max_grid = std::min(current.max_grid_x, max_threads_in_grid_x / shape.x);
  WARPSAFE_TRY(prepare_block<Lanes, Body>(options, current));
  WARPSAFE_TRY(check_limit("blocks in x", grid, max_grid, current));
  WARPSAFE_TRY(check_limit("blocks in y", amount.y, current.max_grid_y, current));
  WARPSAFE_TRY(check_limit("blocks in z", amount.z, current.max_grid_z, current));
  WARPSAFE_TRY(check_whole_clusters(grid, options.cluster_blocks));
  const dim3 blocks(static_cast<unsigned>(grid), static_cast<unsigned>(amount.y),
                    static_cast<unsigned>(amount.z));
  return to_status(launch_with<entry<Lanes, Body>>(blocks, dim3(shape.x, shape.y, shape.z), stream,
                                                   options, current, body),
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
///     static constexpr int block_threads(int lanes);  // or: warp::extent block_shape(int lanes)
///     template <int Lanes> __device__ void operator()(warp::wave<Lanes>) const;
///
/// If it declares `template <int Lanes> struct shared`, the call also gets the block's one.
template <class Body>
status launch(const Body& body, work amount, stream_t stream, const launch_options& options = {}) {
  static_assert(std::is_trivially_copyable_v<Body>,
                "warpsafe: a body is copied to the device as bytes; hold pointers, not containers");
  if (amount.count < 0 || amount.y < 0 || amount.z < 0) {
    return status::failure(status_code::invalid_argument,
                           "launch: amount is %lld by %lld by %lld; expected no negative count",
                           static_cast<long long>(amount.count), static_cast<long long>(amount.y),
                           static_cast<long long>(amount.z));
  }
  WARPSAFE_TRY(detail::check_options(options));
  if (amount.count == 0 || amount.y == 0 || amount.z == 0) {
    return {};
  }
  const device* current = nullptr;
  WARPSAFE_TRY(detail::cached_current_device(current));
  WARPSAFE_TRY(detail::check_stream(stream, *current));
  return detail::at_width(*current, [&](auto width) {
    return detail::launch_at_width<decltype(width)::value>(body, amount, stream, options, *current);
  });
}

/// How many blocks of Body the current device runs at once under these options. The runtime takes
/// microseconds to answer, so keep the result.
template <class Body>
status resident_blocks(const launch_options& options, int& count) {
  count = 0;
  WARPSAFE_TRY(detail::check_options(options));
  const device* current = nullptr;
  WARPSAFE_TRY(detail::cached_current_device(current));
  return detail::at_width(*current, [&](auto width) {
    constexpr int lanes = decltype(width)::value;
    constexpr extent shape = detail::block_shape<Body>(lanes);
    WARPSAFE_TRY(detail::prepare_block<lanes, Body>(options, *current));
    return to_status(detail::count_resident_blocks<detail::entry<lanes, Body>>(
                         dim3(shape.x, shape.y, shape.z), options, *current, count),
                     "counting resident blocks");
  });
}

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace warp
