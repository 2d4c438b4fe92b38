// The GEMV on NVIDIA's tensor cores, for 16-bit types and aligned operands.
//
// A tile is 16 outputs. A warp's step is 8 chunks of each of them, and a block's warps take
// neighbouring steps along the inputs. Blocks stay resident and take tiles in turn. In a step,
//
//   cp.async   brings 16 x 128 bytes to the warp's own slot, a step ahead of their use;
//   ldmatrix   deals them out so that the lanes of one mma all hold the same chunk;
//   one load   from a table turns each byte into two 16-bit code values;
//   mma        multiplies those by x, and the block's scale is applied to the product in fp32.
//
// The load-store unit is the scarce resource, so x and the scales must cost it next to nothing. mma
// has 8 columns: with fewer rows of x, they hold different segments of the step. Every lane then
// loads useful inputs, and keeps only the products of its own segment. With 2 rows:
//
//   column     0 1   2 3   4 5   6 7
//   row of x   0 1   0 1   0 1   0 1
//   chunks     0-1   2-3   4-5   6-7
#pragma once

#include <warp/launch.h>
#include <warp/matrix_core.h>
#include <warp/weights_4bit.h>

#include <cstdint>

#include "gemv/nvidia/pair_table.h"
#include "gemv/nvidia/ptx.h"
#include "gemv/problem.h"

namespace warp::detail::tensor_core {

constexpr int lanes = ptx::fragment_lanes;
constexpr int tile_outputs = 16;
constexpr int mma_columns = 8;
constexpr int quad_lanes = lanes / mma_columns;
constexpr int fragment_size = tile_outputs * mma_columns;
constexpr int warps = 8;
constexpr int threads = warps * lanes;
constexpr int step_chunks = 8;
constexpr int block_chunks = warps * step_chunks;

/// gemv_problem in few cache lines, since reading it delays the first load.
struct operands {
  const packet* packed;
  const packet* x;
  const float* absmax;
  const std::uint8_t* absmax_8bit;  ///< Null with plain scales.
  const float* absmax_code;
  const float* absmax_offset;
  int outputs;
  int chunks;           ///< In a row.
  unsigned last_chunk;  ///< Of the whole matrix.
  int rows;
  std::uint8_t chunk_to_block_shift;
  bool is_dependent;
  unsigned x_stride;  ///< In packets.
  const float* custom_code;
  const void* bias;
  void* y;
  std::int64_t y_stride;
  float code[weights_4bit::code_size];
};

/// `ScaleChunks` chunks, 1 or 2, share a scale. With `SharesX`, several tiles share each load of x,
/// which costs registers but pays where x outweighs a step's weights.
template <class T, int Rows, int ScaleChunks, bool SharesX = Rows >= mma_columns>
class kernel {
  static constexpr int column_groups = divide_up(Rows, mma_columns);
  static constexpr int group_rows = Rows / column_groups;
  static constexpr int segments = mma_columns / group_rows;
  static constexpr int segment_chunks = step_chunks / segments;
  static constexpr int lane_chunks = step_chunks / quad_lanes;
  static constexpr int lane_scales = lane_chunks / ScaleChunks;
  static constexpr int tiles_per_pass = SharesX ? 2 * ScaleChunks : 1;

  using sums = float[column_groups][4];

 public:
  static constexpr int rows = Rows;
  /// As many as the registers hold without spilling.
  static constexpr int max_blocks_per_unit = SharesX ? 2 / column_groups : 1 + ScaleChunks;

  struct shared {
    pair_table code;
    packet slots[warps][tile_outputs][step_chunks];
    /// Tiles alternate between the two, which saves a barrier.
    float partial_sums[2][warps][column_groups * fragment_size];
    float absmax_code[weights_4bit::absmax_code_size];
  };

  __device__ kernel(wave<lanes> self, const operands& call, shared& block)
      : self_(self), call_(call), block_(block) {}

  __device__ void run() {
    start();
    for (int first = first_output(); first < call_.outputs;
         first += tiles_per_pass * tile_stride()) {
      sums totals[tiles_per_pass] = {};
      for (int chunk = first_chunk(); chunk < call_.chunks; chunk += block_chunks) {
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < tiles_per_pass; ++i) {
          if (i == 0 || first + i * tile_stride() < call_.outputs) {
            step(totals[i]);
          }
        }
        if (is_fetching_) {
          load_x(chunk + block_chunks < call_.chunks ? chunk + block_chunks : first_chunk());
        }
      }
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < tiles_per_pass; ++i) {
        if (i == 0 || first + i * tile_stride() < call_.outputs) {
          store(totals[i], first + i * tile_stride());
        }
      }
    }
  }

 private:
  /// A step's place in the order of run()'s loops.
  struct position {
    int output;
    int chunk;
    int tile_in_pass;
  };

  __device__ int lane() const { return self_.lane(); }
  __device__ static int quad() { return static_cast<int>(threadIdx.x / quad_lanes % mma_columns); }
  __device__ static int lane_in_quad() { return static_cast<int>(threadIdx.x % quad_lanes); }
  __device__ int first_chunk() const { return warp_index_ * step_chunks; }
  __device__ static int first_output() { return static_cast<int>(blockIdx.x) * tile_outputs; }
  __device__ static int tile_stride() { return static_cast<int>(gridDim.x) * tile_outputs; }

  __device__ void advance() {
    if constexpr (tiles_per_pass > 1) {
      if (next_.tile_in_pass + 1 < tiles_per_pass && next_.output + tile_stride() < call_.outputs) {
        next_.output += tile_stride();
        ++next_.tile_in_pass;
        return;
      }
      next_.output -= next_.tile_in_pass * tile_stride();
      next_.tile_in_pass = 0;
    }
    next_.chunk += block_chunks;
    if (next_.chunk >= call_.chunks) {
      next_.chunk = first_chunk();
      next_.output += tiles_per_pass * tile_stride();
    }
  }

  /// Past the matrix's end the last chunk repeats. Its output is dropped, or its x is zero.
  __device__ unsigned clamped(unsigned flat_chunk) const {
    return min(flat_chunk, call_.last_chunk);
  }
  __device__ unsigned flat_chunk(int output, int chunk) const {
    return static_cast<unsigned>(output) * call_.chunks + chunk;
  }

  __device__ void start() {
    next_ = {first_output(), first_chunk(), 0};
    if (call_.is_dependent) {
      constexpr int lanes_per_output = lanes / tile_outputs;
      ptx::prefetch(call_.packed +
                    clamped(flat_chunk(
                        next_.output + lane() / lanes_per_output,
                        next_.chunk + lane() % lanes_per_output * step_chunks / lanes_per_output)));
      await_previous_kernel();
    }
    // The small loads go first, or they queue behind megabytes of weights.
    static_assert(threads == weights_4bit::absmax_code_size, "a thread loads one table entry");
    const int nibble = lane() % weights_4bit::code_size;
    float code = call_.custom_code != nullptr ? call_.custom_code[nibble] : 0;
    float absmax_code = 0;
    if (call_.absmax_8bit != nullptr) {
      absmax_code = call_.absmax_code[threadIdx.x];
      absmax_offset_ = *call_.absmax_offset;
    }
    if (first_chunk() < call_.chunks) {
      load_x(first_chunk());
      fetch_scales();
      fetch_weights();
      advance();
    }
    if (call_.custom_code == nullptr) {
      code = call_.code[nibble];
    }
    block_.code.template fill<threads>(self_, T(code).bits);
    block_.absmax_code[threadIdx.x] = absmax_code;
    __syncthreads();
  }

  /// A chunk's place in its row of the slot is xored with the row, which spreads the banks.
  __device__ std::uint32_t slot_address(int output, int chunk) const {
    return ptx::shared_address(
        &block_.slots[warp_index_][output][chunk ^ (output & (step_chunks - 1))]);
  }

  __device__ void fetch_weights() {
    const int chunk = lane() % step_chunks;
    const int output = lane() / step_chunks;
    const unsigned source = flat_chunk(next_.output + output, next_.chunk + chunk);
    WARPSAFE_DETAIL_UNROLL
    for (int first = 0; first < tile_outputs; first += lanes / step_chunks) {
      ptx::copy_async(slot_address(first + output, chunk),
                      call_.packed + clamped(source + first * call_.chunks));
    }
  }

  /// A quad loads the scales of its two outputs, and each of its lanes a quarter of them.
  __device__ void fetch_scales() {
    WARPSAFE_DETAIL_UNROLL
    for (int half = 0; half < 2; ++half) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < lane_scales; ++i) {
        const int chunk = next_.chunk + lane_in_quad() * lane_chunks + i;
        unsigned block = clamped(flat_chunk(next_.output + half * mma_columns + quad(), chunk)) >>
                         call_.chunk_to_block_shift;
        if (call_.absmax_8bit != nullptr) {
          scale_entries_[half][i] = call_.absmax_8bit[block];
          block /= weights_4bit::blocks_per_nested_scale;
        }
        // Past the row's end x is zero, but that would not cancel an infinite scale.
        scale_factors_[half][i] = chunk < call_.chunks ? call_.absmax[block] : 0;
      }
    }
  }

  __device__ void load_x(int first) {
    WARPSAFE_DETAIL_UNROLL
    for (int group = 0; group < column_groups; ++group) {
      const int row = blockIdx.y * Rows + group * group_rows + quad() % group_rows;
      const int chunk = first + quad() / group_rows * segment_chunks;
      const packet* const source =
          call_.x + (row * call_.x_stride + chunk * quad_lanes + lane_in_quad());
      const int available = row < call_.rows ? call_.chunks - chunk : 0;
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < segment_chunks; ++i) {
        x_[group][i] = i < available ? source[i * quad_lanes] : packet{};
      }
    }
  }

  __device__ std::uint32_t look_up(std::uint32_t word, int byte) const {
    return block_.code.look_up(word, byte, lane());
  }

  __device__ void step(sums& totals) {
    // Word [c / 2][c % 2 * 2 + half] has 8 weights of chunk c, for output quad() + 8 half.
    packet weights[step_chunks / 2];
    ptx::wait_for_copies();
    __syncwarp();
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < step_chunks / 2; ++i) {
      weights[i] =
          ptx::load_matrices(slot_address(lane() % tile_outputs, 2 * i + lane() / tile_outputs));
    }
    float scales[2][lane_scales];
    WARPSAFE_DETAIL_UNROLL
    for (int half = 0; half < 2; ++half) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < lane_scales; ++i) {
        scales[half][i] = call_.absmax_8bit == nullptr
                              ? scale_factors_[half][i]
                              : fmaf(block_.absmax_code[scale_entries_[half][i]],
                                     scale_factors_[half][i], absmax_offset_);
      }
    }
    __syncwarp();
    is_fetching_ = next_.output < call_.outputs;
    if (is_fetching_) {
      fetch_weights();
      fetch_scales();
      advance();
    }
    accumulate(weights, scales, totals);
  }

  __device__ void accumulate(const packet (&weights)[step_chunks / 2],
                             const float (&scales)[2][lane_scales], sums& totals) const {
    const int own_segment = 2 * lane_in_quad() / group_rows;
    WARPSAFE_DETAIL_UNROLL
    for (int first = 0; first < segment_chunks; first += ScaleChunks) {
      float scale[2];
      WARPSAFE_DETAIL_UNROLL
      for (int half = 0; half < 2; ++half) {
        scale[half] = scales[half][first % lane_chunks];
        if constexpr (segment_chunks > lane_chunks) {
          scale[half] = split<quad_lanes>(self_).shuffle(
              scale[half], (own_segment * segment_chunks + first) / lane_chunks);
        }
      }
      sums kept = {};
      WARPSAFE_DETAIL_UNROLL
      for (int segment = 0; segment < segments; ++segment) {
        sums products = {};
        WARPSAFE_DETAIL_UNROLL
        for (int i = first; i < first + ScaleChunks; ++i) {
          const int chunk = segment * segment_chunks + i;
          const std::uint32_t* const words = weights[chunk / 2].words + chunk % 2 * 2;
          multiply_chunk(words[0], words[1], i, products);
        }
        WARPSAFE_DETAIL_UNROLL
        for (int i = 0; i < column_groups * 4; ++i) {
          // Selects between plain values, so that no branch splits the warp between two mma.
          const float product = products[i / 4][i % 4];
          const float earlier = kept[i / 4][i % 4];
          kept[i / 4][i % 4] = segment <= own_segment ? product : earlier;
        }
      }
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < column_groups * 4; ++i) {
        totals[i / 4][i % 4] = fmaf(kept[i / 4][i % 4], scale[i % 4 / 2], totals[i / 4][i % 4]);
      }
    }
  }

  __device__ void multiply_chunk(std::uint32_t upper, std::uint32_t lower, int chunk_in_segment,
                                 sums& products) const {
    WARPSAFE_DETAIL_UNROLL
    for (int byte = 0; byte < 4; byte += 2) {
      const packet values = {{look_up(upper, byte), look_up(lower, byte), look_up(upper, byte + 1),
                              look_up(lower, byte + 1)}};
      WARPSAFE_DETAIL_UNROLL
      for (int group = 0; group < column_groups; ++group) {
        const packet& x = x_[group][chunk_in_segment];
        float (&c)[4] = products[group];
        mma_sync<T>(values.words, x.words[byte], x.words[byte + 1], c[0], c[1], c[2], c[3]);
      }
    }
  }

  /// Adds up the warps, then the segments, in a fixed order.
  __device__ void store(const sums& totals, int tile) {
    auto& partial_sums = block_.partial_sums[parity_];
    parity_ ^= 1;
    WARPSAFE_DETAIL_UNROLL
    for (int group = 0; group < column_groups; ++group) {
      reinterpret_cast<packet*>(partial_sums[warp_index_])[group * lanes + lane()] =
          bit_cast<packet>(totals[group]);
    }

    // A thread finishes one element of the fragment, in the order that they were just written.
    const auto element = static_cast<int>(threadIdx.x % 4);
    const auto holder = static_cast<int>(threadIdx.x / 4 % lanes);
    const int column = holder % quad_lanes * 2 + element % 2;
    const int row = blockIdx.y * Rows + threadIdx.x / fragment_size * group_rows + column;
    const int output = tile + holder / quad_lanes + element / 2 * mma_columns;
    const bool adds = threadIdx.x < column_groups * fragment_size;
    const bool writes = adds && column < group_rows && row < call_.rows && output < call_.outputs;
    const T bias =
        writes && call_.bias != nullptr ? static_cast<const T*>(call_.bias)[output] : T{};
    __syncthreads();
    if (!adds) {
      return;
    }
    float total = 0;
    WARPSAFE_DETAIL_UNROLL
    for (int w = 0; w < warps; ++w) {
      total += partial_sums[w][threadIdx.x];
    }
    WARPSAFE_DETAIL_UNROLL
    for (int columns = group_rows; columns < mma_columns; columns *= 2) {
      total += self_.shuffle_xor(total, 2 * columns);
    }
    if (writes) {
      static_cast<T*>(call_.y)[row * call_.y_stride + output] = T(total + static_cast<float>(bias));
    }
  }

  const wave<lanes> self_;
  const operands& call_;
  shared& block_;
  /// The shuffle shows the compiler that a warp agrees, so positions live in uniform registers.
  const int warp_index_ = self_.broadcast(threadIdx.x / lanes, 0);
  position next_ = {};
  bool is_fetching_ = true;
  packet x_[column_groups][segment_chunks] = {};
  float scale_factors_[2][lane_scales] = {};
  std::uint32_t scale_entries_[2][lane_scales] = {};
  float absmax_offset_ = 0;
  int parity_ = 0;
};

template <class Kernel>
struct body {
  operands call;

  static constexpr int block_threads(int /*lanes*/) { return threads; }
  static constexpr int blocks_per_unit = Kernel::max_blocks_per_unit;

  __device__ void operator()([[maybe_unused]] wave<lanes> self) const {
    if constexpr (matrix_core<bf16, lanes>::is_native) {
      Kernel(self, call, *dynamic_shared<typename Kernel::shared>()).run();
    } else {
      trap();
    }
  }
};

}  // namespace warp::detail::tensor_core
