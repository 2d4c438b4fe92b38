#pragma once

#include <array>
#include <span>
#include <vector>

#include "run/machine/address_space.h"
#include "run/machine/lanes.h"
#include "run/machine/launch.h"

namespace warp::detail::run {

enum class access_kind : u8 { load, store, atomic };

/// One memory instruction's access, and where on the host it lands for each lane.
class lane_access {
 public:
  static constexpr u32 max_bytes = 16;
  static constexpr int no_register = -1;

  lane_access(access_kind how, u32 size, lane_mask active, int first_register = no_register)
      : kind(how), bytes(size), lanes(active), data(first_register) {}

  /// Only the first `valid` bytes at `real` exist for this lane. The rest read as zero.
  void cut_short(int lane, u64 real, u32 valid);

  /// The lane's address before any such cut.
  [[nodiscard]] u64 real(int lane) const {
    return has_bit(cut_, lane) ? stand_ins_[lane].real : at[lane];
  }
  void cancel_write_back() { shortened_ = 0; }

  /// Call this after storing.
  void finish() const {
    if (shortened_ != 0) [[unlikely]] {
      write_back();
    }
  }

  const access_kind kind;
  const u32 bytes;
  const lane_mask lanes;
  const int data;  ///< The first register of a plain load or store.
  lane_mask in_shared = 0;
  lane_mask in_stack = 0;
  lane_mask outside = 0;  ///< Of every allocation, or of the stack.
  lane_mask dropped = 0;  ///< None of their bytes exist.
  alignas(64) std::array<u64, max_lanes> at;
  row offsets;  ///< Of the lanes in shared memory or on the stack.

 private:
  struct stand_in {
    alignas(max_bytes) std::array<u8, max_bytes> bytes;
    u64 real;
    u32 valid;
  };

  void write_back() const;

  lane_mask cut_ = 0;
  lane_mask shortened_ = 0;
  std::array<stand_in, max_lanes> stand_ins_;
};

/// The lanes whose `bytes` at their offset do not fit in `size`.
lane_mask lanes_past(const row& offsets, u64 size, u32 bytes, int lanes);

/// Copies so that a store of the same size by another block is seen whole or not at all.
void copy_at_once(void* to, u64 address, u32 bytes);

/// Turns a block's addresses into the host's, and keeps every access inside what the block may
/// touch.
class block_memory {
 public:
  void start_launch(const launch& work);

  /// `access.at` holds global or flat addresses for the lanes in `lanes`.
  void resolve_global(wave& w, lane_access& access, lane_mask lanes);
  void resolve_shared(wave& w, lane_access& access, lane_mask lanes);
  void resolve_stack(wave& w, lane_access& access, lane_mask lanes);

  /// A scalar load. Compilers widen these to a power of two, so only its start must be allocated.
  void read_uniform(wave& w, u64 address, u32 bytes, void* to);

  /// How many of the `bytes` at `address` are allocated.
  u32 allocated_bytes(u64 address, u32 bytes);

  std::span<u32> writers_at(u64 address, u32 bytes);
  void set_writer(u64 address, u32 bytes, u32 writer);

  [[nodiscard]] std::span<u8> shared() { return shared_; }

  work_counts counts;
  bool has_seen_host_memory = false;  ///< Other than the runtime's own, through a vector access.

 private:
  const allocation* allocation_at(u64 address);
  void resolve_stray(wave& w, lane_access& access, lane_mask lanes);
  static void report_outside(wave& w, int lane, access_kind kind, u64 address, u32 bytes);

  const launch* work_ = nullptr;
  std::vector<u8> shared_;
  std::array<allocation, 8> recent_{};
  std::size_t oldest_ = 0;
};

}  // namespace warp::detail::run
