// The GEMV cut finely, so that even a small layer has work for every compute unit.
//
// A group of threads takes a few outputs and rows. Each thread is one part of its group, and takes
// every so many units of the row: a packet of x, or single inputs where the operands are not
// aligned. The plan chooses the number of parts, from a few to the whole block.
//
// The parts' sums meet in one binary tree, first by shuffle and then through shared memory. The
// tree is the same at either width, so the result's bits are too.
#pragma once

#include <warp/launch.h>

#include <cstdint>
#include <type_traits>

#include "gemv/small/operands.h"
#include "gemv/small/shapes.h"

namespace warp::detail::small {

template <class T, int Shape>
struct fine_body {
  static constexpr int outputs = fine_shapes[Shape].outputs;
  static constexpr int rows = fine_shapes[Shape].rows;
  static constexpr int depth = fine_shapes[Shape].depth;
  static constexpr int least_parts = fine_shapes[Shape].least_parts();
  static constexpr int unit = fine_shapes[Shape].unit(sizeof(T));
  /// Few rows of x are loaded with the weights, which hides their latency.
  static constexpr bool holds_x = rows * depth * (unit > 1 ? packet::word_count : 1) <= 32;

  operands call;

  static constexpr int block_threads(int /*lanes*/) { return fine_threads; }
  static constexpr int blocks_per_unit = 2;

  template <int Lanes>
  struct shared {
    tables code;
    /// For each row, those of a group side by side. A group of several waves has one for each.
    float sums[rows][fine_threads / least_parts * outputs];
  };

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self, shared<Lanes>& block) const {
    const int parts = 1 << call.part_shift;
    const int first_output =
        (first_group() + static_cast<int>(threadIdx.x >> call.part_shift)) * outputs;
    int input = static_cast<int>(threadIdx.x & (parts - 1)) * unit;

    if (call.is_dependent) {
      await_previous_kernel();
    }
    step loaded[depth];
    load(loaded, first_output, input);
    const result first_result = result_at<Lanes>(threadIdx.x);
    decoder code(block.code);
    code.fill<float, fine_threads>(call);

    float sums[rows][outputs] = {};
    while (true) {
      WARPSAFE_DETAIL_UNROLL
      for (const step& each : loaded) {
        if (input < call.inputs) {
          accumulate(each, code, first_output, input, sums);
        }
        input += parts * unit;
      }
      if (input >= call.inputs) {
        break;
      }
      load(loaded, first_output, input);
    }

    sum_in_wave(self, sums, block);
    __syncthreads();
    store(first_result, block);
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (int first = fine_threads; first < (rows * outputs * fine_threads) >> call.part_shift;
         first += fine_threads) {
      store(result_at<Lanes>(first + threadIdx.x), block);
    }
  }

 private:
  struct alignas(unit * sizeof(T)) inputs {
    T values[unit];
  };

  struct step {
    std::uint32_t words[outputs];
    pending_scale scales[outputs];
    inputs x[holds_x ? rows : 1];
  };

  struct result {
    T* place;  ///< Null outside y.
    float bias;
    unsigned row;
    unsigned first_sum;
  };

  [[nodiscard]] __device__ int first_group() const {
    return static_cast<int>(blockIdx.x * (fine_threads >> call.part_shift));
  }

  [[nodiscard]] __device__ inputs load_x(int row, int input) const {
    return *reinterpret_cast<const inputs*>(
        call.row_of_x<T>(static_cast<int>(blockIdx.y) * rows + row) + input);
  }

  /// Past the row's end it loads the last unit again, which costs less than a branch.
  __device__ void load(step (&loaded)[depth], int first_output, int first_input) const {
    using bytes = std::conditional_t<unit == 1, std::uint8_t,
                                     std::conditional_t<unit == 4, std::uint16_t, std::uint32_t>>;
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < depth; ++i) {
      const int wanted = first_input + (i * unit << call.part_shift);
      const int input = wanted < call.inputs ? wanted : call.inputs - unit;
      WARPSAFE_DETAIL_UNROLL
      for (int o = 0; o < outputs; ++o) {
        const unsigned weight = call.row_start(first_output + o) + input;
        loaded[i].words[o] = *reinterpret_cast<const bytes*>(call.packed + weight / 2);
        loaded[i].scales[o] = call.load_scale(weight);
      }
      WARPSAFE_DETAIL_UNROLL
      for (int row = 0; row < (holds_x ? rows : 0); ++row) {
        loaded[i].x[row] = load_x(row, input);
      }
    }
  }

  __device__ void accumulate(const step& loaded, const decoder& code, int first_output, int input,
                             float (&sums)[rows][outputs]) const {
    float weights[outputs][unit];
    WARPSAFE_DETAIL_UNROLL
    for (int o = 0; o < outputs; ++o) {
      const float scale = code.scale(loaded.scales[o]);
      const bool is_low_nibble = unit == 1 && (call.row_start(first_output + o) + input) % 2 != 0;
      const std::uint32_t word = is_low_nibble ? loaded.words[o] << 4 : loaded.words[o];
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < unit; ++i) {
        weights[o][i] = bit_cast<float>(code.look_up(word, i)) * scale;
      }
    }
    WARPSAFE_DETAIL_UNROLL
    for (int row = 0; row < rows; ++row) {
      const inputs x = holds_x ? loaded.x[holds_x ? row : 0] : load_x(row, input);
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < unit * outputs; ++i) {
        float& sum = sums[row][i % outputs];
        sum =
            fmaf(weights[i % outputs][i / outputs], static_cast<float>(x.values[i / outputs]), sum);
      }
    }
  }

  template <int Lanes>
  __device__ void sum_in_wave(wave<Lanes> self, float (&sums)[rows][outputs],
                              shared<Lanes>& block) const {
    const int shift = in_wave_shift<Lanes>();
    WARPSAFE_DETAIL_UNROLL_BY(1)
    for (int distance = 1; distance < 1 << shift; distance *= 2) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < rows * outputs; ++i) {
        float& sum = sums[i / outputs][i % outputs];
        sum += self.shuffle_xor(sum, distance);
      }
    }
    if ((threadIdx.x & ((1 << shift) - 1)) == 0) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < rows * outputs; ++i) {
        block.sums[i / outputs][(threadIdx.x >> shift) * outputs + i % outputs] =
            sums[i / outputs][i % outputs];
      }
    }
  }

  /// log2 of the parts that lie in one wave.
  template <int Lanes>
  [[nodiscard]] __device__ int in_wave_shift() const {
    constexpr int whole_wave = __builtin_ctz(Lanes);
    return call.part_shift < whole_wave ? call.part_shift : whole_wave;
  }

  template <int Lanes>
  [[nodiscard]] __device__ int group_waves() const {
    return 1 << (call.part_shift - in_wave_shift<Lanes>());
  }

  /// The block's results count along a row first.
  template <int Lanes>
  [[nodiscard]] __device__ result result_at(unsigned index) const {
    const int output_shift = __builtin_ctz(fine_threads * outputs) - call.part_shift;
    const unsigned row_in_tile = index >> output_shift;
    const unsigned in_block = index & ((1 << output_shift) - 1);
    const unsigned row = blockIdx.y * rows + row_in_tile;
    const int output = first_group() * outputs + static_cast<int>(in_block);
    if (row_in_tile >= rows || row >= static_cast<unsigned>(call.rows) || output >= call.outputs) {
      return {};
    }
    return {static_cast<T*>(call.y) + (row * call.y_stride + output), call.bias_of<T>(output),
            row_in_tile, in_block / outputs * group_waves<Lanes>() * outputs + in_block % outputs};
  }

  template <int Lanes>
  __device__ void store(const result& own, const shared<Lanes>& block) const {
    if (own.place == nullptr) {
      return;
    }
    float sums[fine_threads / Lanes];
    WARPSAFE_DETAIL_UNROLL
    for (int w = 0; w < fine_threads / Lanes; ++w) {
      sums[w] = w < group_waves<Lanes>() ? block.sums[own.row][own.first_sum + w * outputs] : 0;
    }
    const float total = sum_in_pairs(sums) + own.bias;
    if constexpr (std::is_same_v<T, float>) {
      *own.place = total;
    } else {
      own.place->bits = static_cast<std::uint16_t>(round_pair<T>(total, 0));
    }
  }
};

}  // namespace warp::detail::small
