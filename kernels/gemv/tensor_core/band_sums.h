// A block's sums in shared memory. Each warp adds to a copy of its own, so the order is fixed.
#pragma once

#include "gemv/tensor_core/phase.h"

namespace warp::detail::tensor_core {

template <class T, class Tile>
class band_sums {
  static constexpr int band_size = Tile::rows * Tile::outputs;
  /// With one segment nothing is summed across lanes, and a band's sums lie as the lanes hold them.
  static constexpr bool is_by_lane = Tile::segments == 1;

 public:
  __device__ band_sums(wave<lanes> self, float* memory, band_range bands, int warp)
      : self_(self),
        all_(memory),
        own_(memory + warp * bands.count * band_size),
        first_band_(bands.first),
        size_(bands.count * band_size) {}

  __device__ void clear() const {
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (int i = Tile::lane(); i < size_ / 2; i += lanes) {
      reinterpret_cast<float2*>(own_)[i] = {};
    }
  }

  __device__ void add(int band, const typename Tile::sums& totals) const {
    float* const sums = own_ + band * band_size;
    if constexpr (is_by_lane) {
      WARPSAFE_DETAIL_UNROLL
      for (int set = 0; set < Tile::column_sets; ++set) {
        float4& sum = reinterpret_cast<float4*>(sums)[set * lanes + Tile::lane()];
        const float4 earlier = sum;
        sum = {earlier.x + totals[set][0], earlier.y + totals[set][1], earlier.z + totals[set][2],
               earlier.w + totals[set][3]};
      }
    } else {
      add_across_lanes(totals[0], sums);
    }
  }

  /// Every thread calls this, once its warp has added all of its tiles.
  __device__ void store(const operands& call, const phase& own) const {
    element next = element_at(call, own, static_cast<int>(threadIdx.x));
    __syncthreads();
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (auto index = static_cast<int>(threadIdx.x); index < size_; index += Tile::threads) {
      float total = 0;
      WARPSAFE_DETAIL_UNROLL
      for (int warp = 0; warp < Tile::warps; ++warp) {
        total += all_[warp * size_ + index];
      }
      if (next.place != nullptr) {
        *next.place = T(total + static_cast<float>(next.bias));
      }
      next = element_at(call, own, index + Tile::threads);
    }
  }

 private:
  struct element {
    T* place;  ///< Null outside y.
    T bias;
  };

  /// Lanes with the bit go on with `second`, and the others with `first`: one shuffle sums both.
  [[nodiscard]] __device__ float fold(float first, float second, int lane_bit) const {
    const bool has_bit = (Tile::lane() & lane_bit) != 0;
    return (has_bit ? second : first) + self_.shuffle_xor(has_bit ? first : second, lane_bit);
  }

  __device__ void add_across_lanes(const float (&totals)[4], float* sums) const {
    constexpr int half_bit = Tile::segments * quad_lanes / 2;
    constexpr int column_bit = Tile::rows > 1 ? half_bit / 2 : 0;
    constexpr int first_plain_bit = (Tile::rows > 1 ? column_bit : half_bit) / 2;
    const int row =
        (Tile::lane() & (Tile::matches - 1)) * 2 + ((Tile::lane() & column_bit) != 0 ? 1 : 0);
    const int place = row * Tile::outputs + Tile::output((Tile::lane() & half_bit) != 0 ? 1 : 0);
    const bool writes = (Tile::lane() & (2 * first_plain_bit - Tile::matches)) == 0;
    const float earlier = writes ? sums[place] : 0;

    float total = 0;
    if constexpr (Tile::rows == 1) {
      const bool is_odd = Tile::segment() % 2 != 0;
      total = fold(is_odd ? totals[1] : totals[0], is_odd ? totals[3] : totals[2], half_bit);
    } else {
      total = fold(fold(totals[0], totals[2], half_bit), fold(totals[1], totals[3], half_bit),
                   column_bit);
    }
    WARPSAFE_DETAIL_UNROLL
    for (int bit = first_plain_bit; bit >= Tile::matches; bit /= 2) {
      total += self_.shuffle_xor(total, bit);
    }
    if (writes) {
      sums[place] = earlier + total;
    }
  }

  [[nodiscard]] __device__ element element_at(const operands& call, const phase& own,
                                              unsigned index) const {
    const unsigned in_band = index % band_size;
    unsigned row = in_band / Tile::outputs;
    unsigned output = in_band % Tile::outputs;
    if constexpr (is_by_lane) {
      const unsigned holder = in_band / 4 % lanes;
      row = in_band / 4 / lanes * mma_columns + holder % quad_lanes * 2 + in_band % 2;
      output = holder / quad_lanes + in_band / 2 % 2 * Tile::mma_rows;
    }
    row += blockIdx.y * Tile::rows;
    output += (first_band_ + index / band_size) * Tile::outputs;
    if (index >= static_cast<unsigned>(size_) || row >= static_cast<unsigned>(call.rows) ||
        output >= static_cast<unsigned>(own.outputs)) {
      return {};
    }
    output = own.in_layer(output);
    return {static_cast<T*>(call.y) + (row * call.y_stride + output),
            call.bias != nullptr ? static_cast<const T*>(call.bias)[output] : T{}};
  }

  const wave<lanes> self_;
  const float* all_;
  float* own_;
  int first_band_;
  int size_;
};

}  // namespace warp::detail::tensor_core
