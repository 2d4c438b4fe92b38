// The product on Hopper's wgmma, for more than a few rows of 16-bit x and aligned operands.
//
// A block takes a tile of 64 to 256 outputs by 8 to 256 rows. The weights are wgmma's first
// operand, which comes from registers, and x its second, from shared memory; so a tile can be as
// low as 8 rows.
//
//   producer.h     the copy engine fills a ring of stages with packed weights and x
//   decoder.h      a table turns each byte into two 16-bit code values
//   consumer.h     wgmma multiplies those by x, and the block's scale is applied in fp32
//   sum_units.h    the tallest tiles scale their sums instead of each product
//   slice_sums.h   where there are too few tiles, a cluster's blocks divide the inputs
//   store.h        the sums become y
//
// Shared memory's bandwidth is the scarce resource: wgmma's reads of x, the copies and the lookups
// all take it. plan.cpp chooses the tile.
#pragma once

#include <warp/launch.h>

#include "gemv/hopper/consumer.h"
#include "gemv/hopper/producer.h"

namespace warp::detail::hopper {

template <class T, class Tile>
struct body {
  CUtensorMap weights_map;
  CUtensorMap x_map;
  operands call;

  static constexpr int block_threads(int /*lanes*/) { return Tile::threads; }
  static constexpr int blocks_per_unit = 1;

  __device__ void operator()([[maybe_unused]] wave<lanes> self) const {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    auto& block = *dynamic_shared<typename Tile::shared>();
    // Without static shared memory before it, the dynamic part starts on such a boundary.
    if (ptx::shared_address(&block) % ptx::swizzle_period_bytes != 0) {
      trap();
    }
    // The broadcast shows the compiler that a warp agrees, so positions live in uniform registers.
    const int warp = self.broadcast(self.index_in_block(), 0);
    if (warp >= Tile::consumer_threads / lanes) {
      produce<Tile>(self, weights_map, x_map, call, block, warp % ptx::warpgroup_warps);
    } else {
      consumer<T, Tile>(self, call, block, warp).run();
    }
#else
    trap();
#endif
  }
};

}  // namespace warp::detail::hopper
