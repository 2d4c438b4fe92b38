#pragma once

#include <algorithm>
#include <atomic>
#include <map>
#include <optional>
#include <shared_mutex>
#include <span>

#include "run/base.h"

namespace warp::detail::run {

constexpr u64 page_bytes = 4096;

/// Maps fresh pages, at `wanted` if that is free. Gives 0 if the host has no room.
u64 map_aligned(u64 size, u64 alignment, int protection, u64 wanted = 0);

struct allocation {
  enum class origin : u8 {
    pool,     ///< hipMalloc, hipHostMalloc and the like.
    mapping,  ///< Through the virtual memory calls.
    pinned,   ///< The program's own memory, registered for a while.
    code,     ///< A code object, with its global variables.
    runtime,  ///< Queues and signals.
  };

  u64 begin = 0;
  u64 size = 0;
  origin from = origin::runtime;
  u64 pool = 0;
  bool is_on_host = true;
  u32* writers = nullptr;  ///< For each word, if the run is traced.

  [[nodiscard]] bool holds(u64 address) const { return address - begin < size; }

  [[nodiscard]] u64 writers_bytes() const { return round_up(size, 4) + 4; }
  /// Set by a kernel's store in a traced run. It follows the writers, so that copies share it.
  [[nodiscard]] std::atomic_ref<u32> has_news() const {
    return std::atomic_ref(writers[round_up(size, 4) / 4]);
  }

  [[nodiscard]] std::span<u32> writers_at(u64 address, u64 bytes) const {
    if (writers == nullptr || !holds(address)) {
      return {};
    }
    return {writers + (address - begin) / 4,
            writers + round_up(std::min(address - begin + bytes, size), 4) / 4};
  }
};

/// Everything that a kernel may touch. All devices share it with the host.
class address_space {
 public:
  /// Gives null if the host has no room.
  void* allocate(u64 size, allocation::origin from, u64 pool = 0, bool is_on_host = false);
  bool release(const void* begin);

  /// For memory that someone else maps. Pinned ranges may overlap each other and allocations.
  void add(allocation range);
  bool remove(u64 begin, allocation::origin from);

  [[nodiscard]] std::optional<allocation> find(u64 address) const;
  /// The one that an address outside every allocation was most likely meant for.
  [[nodiscard]] std::optional<allocation> nearest(u64 address) const;

  bool keeps_writers = false;

 private:
  using ranges = std::multimap<u64, allocation>;

  mutable std::shared_mutex mutex_;
  ranges owned_;
  ranges pinned_;
};

inline address_space& device_memory() { return immortal<address_space>(); }

}  // namespace warp::detail::run
