// The GEMV on NVIDIA's tensor cores, for 16-bit types, aligned weights and few rows.
//
// A block has some bands of outputs, and cuts their inputs into slices. Its warps take equal runs
// of the resulting tiles, slice by slice, so that a warp seldom changes its x and never waits for
// another before the end. For each tile,
//
//   cp.async   brings 2 KB to the warp's own slot, a tile ahead of their use;
//   one load   from a table turns each byte into two 16-bit code values;
//   mma        multiplies those by x, and the block's scale is applied to the product in fp32.
//
// The load-store unit is the scarce resource, so x and the scales must cost it next to nothing;
// tile.h says how. More tiles in flight only made the last warps end later.
#pragma once

#include <warp/launch.h>

#include "gemv/tensor_core/band_sums.h"
#include "gemv/tensor_core/multiplier.h"

namespace warp::detail::tensor_core {

template <class T, class Tile>
class kernel {
 public:
  __device__ kernel(wave<lanes> self, const operands& call, typename Tile::shared& block)
      : self_(self), call_(call), block_(block), bands_(call) {}

  __device__ void run() {
    multiplier<T, Tile> by_x(self_, block_.code);
    const band_sums<T, Tile> sums(self_, reinterpret_cast<float*>(&block_ + 1), bands_, warp_);
    position next = start_of(warp_);
    const position end = start_of(warp_ + 1);
    int remaining = (end.slice - next.slice) * bands_.count + end.band - next.band;

    if (call_.is_dependent) {
      for_each_packet(next,
                      [&](unsigned chunk, int /*place*/) { ptx::prefetch(call_.packed + chunk); });
      await_previous_kernel();
    }
    // The table goes first, or it queues behind megabytes of weights. Nothing that ptxas might wait
    // for may come before those.
    fetch_absmax_code();
    if (remaining > 0) {
      fetch_weights(next);
      fetch_scales(next);
      by_x.load_x(call_, phase_, next.slice);
    }
    ptx::end_group_of_copies();
    prefetch_scales();
    sums.clear();
    block_.code.template fill<T, Tile::threads>(self_, call_.custom_code, call_.code);
    ptx::wait_for_copies<1>();
    __syncthreads();

    WARPSAFE_DETAIL_UNROLL_BY(1)
    while (remaining > 0) {
      const position current = next;
      const held_tile<Tile> weights = take(current);
      next = current.band + 1 < bands_.count ? position{current.slice, current.band + 1}
                                             : position{current.slice + 1, 0};
      if (--remaining > 0) {
        fetch_scales(next);
        fetch_weights(next);
        ptx::end_group_of_copies();
      }
      typename Tile::sums totals = {};
      by_x.add(weights, totals);
      if (remaining > 0 && next.band == 0) {
        by_x.load_x(call_, phase_, next.slice);
      }
      sums.add(current.band, totals);
    }
    sums.store(call_, phase_);
  }

 private:
  static constexpr int pitch = std::extent_v<typename Tile::slot, 1>;

  struct position {
    int slice;
    int band;  ///< Within the block's.
  };

  [[nodiscard]] __device__ position start_of(int warp) const {
    const auto share = static_cast<unsigned>(warp * call_.slices);
    return {static_cast<int>(share / Tile::warps),
            static_cast<int>(share % Tile::warps * bands_.count / Tile::warps)};
  }

  [[nodiscard]] __device__ bool is_nested() const { return call_.absmax_8bit != nullptr; }

  [[nodiscard]] __device__ unsigned row_start(position tile, int output) const {
    return phase_.row_start((bands_.first + tile.band) * Tile::outputs + output);
  }

  __device__ void fetch_absmax_code() {
    if (is_nested()) {
      WARPSAFE_DETAIL_UNROLL
      for (int first = 0; first < weights_4bit::absmax_code_size; first += Tile::threads) {
        if (threadIdx.x < weights_4bit::absmax_code_size) {
          ptx::copy_async(block_.absmax_code[first + threadIdx.x],
                          call_.absmax_code + first + threadIdx.x);
        }
      }
      absmax_offset_ = *call_.absmax_offset;
    }
    ptx::end_group_of_copies();
  }

  /// A tile uses a few bytes of each line of the 8-bit scales, so they are better brought whole.
  __device__ void prefetch_scales() const {
    constexpr int line_bytes = 128;
    if (is_nested()) {
      const unsigned last = row_start({0, bands_.count}, 0) >> call_.chunk_to_block_shift;
      WARPSAFE_DETAIL_UNROLL_BY(1)
      for (unsigned block =
               (row_start({0, 0}, 0) >> call_.chunk_to_block_shift) + threadIdx.x * line_bytes;
           block < last; block += Tile::threads * line_bytes) {
        ptx::prefetch(call_.absmax_8bit + block);
      }
    }
  }

  /// Calls `visit(chunk, place)` for this lane's packets. The place counts from its first one's.
  template <class Visit>
  __device__ void for_each_packet(position tile, Visit visit) const {
    WARPSAFE_DETAIL_UNROLL
    for (int first = 0; first < tile_chunks; first += lanes) {
      const int output =
          first / Tile::chunks + static_cast<int>(threadIdx.x % lanes / Tile::chunks);
      const int chunk = tile.slice * Tile::chunks + first % Tile::chunks +
                        static_cast<int>(threadIdx.x % lanes % Tile::chunks);
      visit(row_start(tile, output) + min(chunk, phase_.chunks - 1),
            first / Tile::chunks * pitch + first % Tile::chunks);
    }
  }

  __device__ void fetch_weights(position tile) const {
    for_each_packet(tile, [&](unsigned chunk, int place) {
      if (Tile::has_phases && chunk == call_.whole_chunks) {
        copy_last_bytes(own_place()[place]);
      } else {
        ptx::copy_async(copy_address_ + place * sizeof(packet), call_.packed + chunk);
      }
    });
  }

  /// The weights may end within a chunk. cp.async can stop short too, but memcheck reports that.
  __device__ void copy_last_bytes(packet& to) const {
    to = {};
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (unsigned i = 0; i < call_.last_bytes; ++i) {
      reinterpret_cast<std::uint8_t*>(&to)[i] =
          reinterpret_cast<const std::uint8_t*>(call_.packed + call_.whole_chunks)[i];
    }
  }

  /// Where this lane's first packet goes.
  [[nodiscard]] __device__ packet* own_place() const {
    return reinterpret_cast<packet*>(block_.slots[threadIdx.x / lanes]) +
           (threadIdx.x % lanes / Tile::chunks * pitch + threadIdx.x % lanes % Tile::chunks);
  }

  __device__ void fetch_scales(position tile) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < 2 * Tile::rounds; ++i) {
      const int chunk =
          min(tile.slice * Tile::chunks + Tile::scaled_chunk(i / 2), phase_.chunks - 1);
      unsigned block = (row_start(tile, Tile::output(i % 2)) + chunk) >> call_.chunk_to_block_shift;
      if (is_nested()) {
        scale_entries_[i] = call_.absmax_8bit[block];
        block /= weights_4bit::blocks_per_nested_scale;
      }
      scale_factors_[i] = call_.absmax[block];
    }
  }

  /// Waits for the tile that is on its way, and frees the slot for the next.
  [[nodiscard]] __device__ held_tile<Tile> take(position tile) const {
    held_tile<Tile> result;
    ptx::wait_for_copies<0>();
    __syncwarp();
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < 2 * Tile::groups; ++i) {
      const packet* const piece =
          &block_.slots[warp_][Tile::output(i % 2)]
                       [i / 2 * Tile::group_chunks + Tile::segment() * Tile::piece_chunks];
      result.pieces[i % 2][i / 2] =
          reinterpret_cast<const typename held_tile<Tile>::part*>(piece)[Tile::lane_in_quad()];
    }
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < 2 * Tile::rounds; ++i) {
      const float scale = is_nested() ? fmaf(block_.absmax_code[scale_entries_[i]],
                                             scale_factors_[i], absmax_offset_)
                                      : scale_factors_[i];
      // Past the row's end x is zero, but that would not cancel an infinite scale.
      const bool exists = tile.slice * Tile::chunks + Tile::scaled_chunk(i / 2) < phase_.chunks;
      result.scales[i % 2][i / 2] = exists ? scale : 0;
    }
    __syncwarp();
    return result;
  }

  const wave<lanes> self_;
  const operands& call_;
  typename Tile::shared& block_;
  const band_range bands_;
  const phase phase_ = phase::of_block<Tile>(call_);
  /// The shuffle shows the compiler that a warp agrees, so positions live in uniform registers.
  const int warp_ = self_.broadcast(self_.index_in_block(), 0);
  /// Hidden, since ptxas 13.0 misencodes a cp.async with a cache policy and a uniform offset.
  const std::uint32_t copy_address_ = ptx::keep(ptx::shared_address(own_place()));
  float scale_factors_[2 * Tile::rounds] = {};
  std::uint32_t scale_entries_[2 * Tile::rounds] = {};
  float absmax_offset_ = 0;
};

template <class T, class Tile>
struct body {
  operands call;

  static constexpr int block_threads(int /*lanes*/) { return Tile::threads; }
  static constexpr int blocks_per_unit = Tile::blocks_per_unit;

  template <int Lanes>
  __device__ void operator()([[maybe_unused]] wave<Lanes> self) const {
    if constexpr (Lanes == lanes && ptx::is_available<T>) {
      kernel<T, Tile>(self, call, *dynamic_shared<typename Tile::shared>()).run();
    } else {
      trap();
    }
  }
};

}  // namespace warp::detail::tensor_core
