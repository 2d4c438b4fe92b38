// The instructions of sm_90a that copy tiles and order the work.
#pragma once

#include <cuda.h>

#include <cstdint>

#include "gemv/nvidia/ptx.h"

namespace warp::detail::ptx {

/// wgmma and setmaxnreg are issued by this many warps together.
constexpr int warpgroup_warps = 4;
constexpr int warpgroup_threads = warpgroup_warps * fragment_lanes;

/// A barrier in shared memory. Its phase ends when all have arrived and all expected bytes are in.
// NOLINTBEGIN(readability-make-member-function-const): it cannot read asm.
class mbarrier {
 public:
  __device__ void init(int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(address()), "r"(arrivals)
                 : "memory");
  }

  /// Shows initialised barriers to the copy engine, and to the cluster once it meets.
  __device__ static void publish() {
    asm volatile("fence.mbarrier_init.release.cluster;\n\tfence.proxy.async.shared::cta;" ::
                     : "memory");
  }

  /// The whole warp calls this, and it counts as one arrival.
  __device__ void arrive_for_warp() {
    asm volatile(
        "{\n\t.reg .pred chosen;\n\t"
        "elect.sync _|chosen, -1;\n\t"
        "@chosen mbarrier.arrive.shared::cta.b64 _, [%0];\n}" ::"r"(address())
        : "memory");
  }

  __device__ void arrive_expecting(int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address()),
                 "r"(bytes)
                 : "memory");
  }

  /// Returns once the phase of this parity has ended.
  __device__ void wait(int parity) const {
    asm volatile(
        "{\n\t.reg .pred ended;\n"
        "again:\n\t"
        "mbarrier.try_wait.parity.shared::cta.b64 ended, [%0], %1;\n\t"
        "@!ended bra again;\n}" ::"r"(address()),
        "r"(parity)
        : "memory");
  }

  [[nodiscard]] __device__ std::uint32_t address() const { return shared_address(&state_); }

 private:
  std::uint64_t state_;
};
// NOLINTEND(readability-make-member-function-const)

/// True in one lane of the warp. Unlike a test of the lane, it lets ptxas use uniform registers.
__device__ inline bool is_elected() {
  int elected;
  asm volatile("{\n\t.reg .pred p;\n\telect.sync _|p, -1;\n\tselp.b32 %0, 1, 0, p;\n}"
               : "=r"(elected));
  return elected != 0;
}

/// Starts copying the map's box at (column, row). What lies outside the matrix arrives as zeros.
__device__ inline void copy_box(void* to, const CUtensorMap& map, int column, int row,
                                const mbarrier& done) {
  asm volatile(
      "cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes "
      "[%0], [%1, {%2, %3}], [%4];" ::"r"(shared_address(to)),
      "l"(&map), "r"(column), "r"(row), "r"(done.address())
      : "memory");
}

__device__ inline void prefetch_map(const CUtensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

/// Brings the whole packets of a range to the L2 cache.
__device__ inline void prefetch_range(const void* first, const void* end) {
  constexpr std::uintptr_t within_packet = sizeof(packet) - 1;
  const auto from = (reinterpret_cast<std::uintptr_t>(first) + within_packet) & ~within_packet;
  const auto to = reinterpret_cast<std::uintptr_t>(end) & ~within_packet;
  if (from < to) {
    asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from),
                 "r"(static_cast<unsigned>(to - from))
                 : "memory");
  }
}

/// A named barrier, which `Threads` of the block's threads reach in either of these two ways.
template <int Threads>
__device__ void wait_at(int barrier) {
  asm volatile("bar.sync %0, %1;" ::"r"(barrier), "n"(Threads) : "memory");
}

template <int Threads>
__device__ void arrive_at(int barrier) {
  asm volatile("bar.arrive %0, %1;" ::"r"(barrier), "n"(Threads) : "memory");
}

/// A barrier for the cluster's threads that have not ended. It does not wait for their stores.
__device__ inline void meet_cluster() {
  asm volatile("barrier.cluster.arrive.relaxed;\n\tbarrier.cluster.wait;" ::: "memory");
}

template <int Registers>
__device__ void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Registers));
}

template <int Registers>
__device__ void claim_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Registers));
}

}  // namespace warp::detail::ptx
