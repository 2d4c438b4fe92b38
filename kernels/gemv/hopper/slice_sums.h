// Adds up the slices of a tile, in the memory that its stages had.
//
// The cluster's blocks own the fragments in turn. Every slice sends each fragment to its owner,
// which adds them in a fixed order. Sending, unlike fetching, never waits for the way back.
#pragma once

#include "gemv/hopper/store.h"

namespace warp::detail::hopper {

template <class T, class Tile>
class slice_sums {
  static constexpr int fragment_bytes = lanes * sizeof(packet);

 public:
  __device__ slice_sums(const tile_writer<T, Tile>& writer, typename Tile::shared& block)
      : writer_(writer),
        block_(block),
        fragments_(divide_up(writer.outputs(), warp_outputs) * Tile::warp_fragments) {}

  /// Every consumer of the cluster calls this. `warp_output` is within the tile.
  __device__ void store(int warp, int input_group, int warp_output,
                        const typename Tile::sums& totals) const {
    const int slice = cluster_rank() * Tile::input_groups + input_group;
    const float2 bias = slice == 0 ? writer_.bias(quad_output(warp_output)) : float2{};
    const int owned = (fragments_ + cluster_blocks() - 1 - cluster_rank()) / cluster_blocks();
    if (threadIdx.x == 0) {
      block_.sums_received.arrive_expecting(owned * (slices() - Tile::input_groups) *
                                            fragment_bytes);
    }
    if (cluster_blocks() > 1) {
      ptx::meet_cluster();
    } else {
      ptx::wait_at<Tile::consumer_threads>(barrier::consumers_met);
    }
    if (warp_output < writer_.outputs()) {
      send(warp_output / warp_outputs * Tile::warp_fragments, slice, totals, bias);
    }
    ptx::wait_at<Tile::consumer_threads>(barrier::consumers_met);
    block_.sums_received.wait(0);
    writer_.with_alignment([&](auto is_aligned) {
      WARPSAFE_DETAIL_UNROLL_BY(1)
      for (int place = warp; place < owned; place += Tile::consumer_threads / lanes) {
        const unsigned fragment = place * cluster_blocks() + cluster_rank();
        writer_.store(is_aligned, fragment % Tile::warp_fragments,
                      quad_output(fragment / Tile::warp_fragments * warp_outputs), total_at(place));
      }
    });
  }

 private:
  __device__ static int slices() { return cluster_blocks() * Tile::input_groups; }

  __device__ void send(unsigned first_fragment, int slice, const typename Tile::sums& totals,
                       float2 bias) const {
    auto owner = static_cast<int>(first_fragment % cluster_blocks());
    std::uint32_t address =
        ptx::shared_address(&block_.slice_sums[first_fragment / cluster_blocks() * slices() + slice]
                                              [threadIdx.x % lanes]);
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Tile::warp_fragments; ++i) {
      const auto part = bit_cast<packet>(fragment_of(totals, i, bias));
      ptx::store_if(owner == cluster_rank(), address, part);
      ptx::send_if(owner != cluster_rank(), owner, address, part, block_.sums_received.address());
      const bool wraps = owner + 1 == cluster_blocks();
      owner = wraps ? 0 : owner + 1;
      address += wraps ? slices() * fragment_bytes : 0;
    }
  }

  [[nodiscard]] __device__ float4 total_at(int place) const {
    const packet* const first = &block_.slice_sums[place * slices()][threadIdx.x % lanes];
    const auto add = [&](float4 total, int slice) {
      const auto part = bit_cast<float4>(first[slice * lanes]);
      return float4{total.x + part.x, total.y + part.y, total.z + part.z, total.w + part.w};
    };
    float4 total = add(bit_cast<float4>(*first), 1);
    WARPSAFE_DETAIL_UNROLL_BY(2)
    for (int slice = 2; slice < slices(); ++slice) {
      total = add(total, slice);
    }
    return total;
  }

  const tile_writer<T, Tile>& writer_;
  typename Tile::shared& block_;
  int fragments_;
};

}  // namespace warp::detail::hopper
