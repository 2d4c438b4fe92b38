// What the two kernels for small calls share. Their time is one trip to memory and little more, so
// each starts all of its first loads before it waits for any.
#pragma once

#include <cstdint>
#include <type_traits>

#include "gemv/chunks.h"
#include "gemv/operands.h"

namespace warp::detail::small {

/// gemv_problem in few cache lines, with 32-bit indices.
struct operands {
  const std::uint8_t* packed;
  const float* absmax;
  const std::uint8_t* absmax_8bit;  ///< Null with plain scales.
  const void* x;
  int outputs;
  int inputs;
  std::uint8_t block_shift;
  std::uint8_t absmax_shift;  ///< From a weight's index to its place in absmax.
  std::uint8_t part_shift;    ///< log2 of the threads that divide a row.
  bool is_dependent;
  int rows;
  unsigned x_stride;
  bool x_is_in_packets;  ///< Whole and aligned ones.
  bool y_is_in_pairs;
  const float* absmax_code;
  const float* absmax_offset;
  const float* custom_code;
  const void* bias;
  void* y;
  std::int64_t y_stride;
  std::uint32_t code[weights_4bit::code_size];

  [[nodiscard]] __device__ pending_scale load_scale(unsigned weight) const {
    return {absmax[weight >> absmax_shift],
            absmax_8bit != nullptr ? absmax_8bit[weight >> block_shift] : 0U};
  }

  /// Outputs and rows past the end repeat the last one, and are dropped when storing.
  [[nodiscard]] __device__ unsigned row_start(int output) const {
    return static_cast<unsigned>(output < outputs ? output : outputs - 1) * inputs;
  }

  template <class T>
  [[nodiscard]] __device__ const T* row_of_x(int row) const {
    return static_cast<const T*>(x) +
           std::size_t{static_cast<unsigned>(row < rows ? row : rows - 1)} * x_stride;
  }

  template <class T>
  [[nodiscard]] __device__ float bias_of(int output) const {
    return bias != nullptr && output < outputs
               ? static_cast<float>(static_cast<const T*>(bias)[output])
               : 0;
  }
};

/// The code is rounded to `Code`.
template <class T, class Code>
operands compact(const gemv_problem& problem, bool is_dependent) {
  const weights_4bit& weights = problem.weights;
  auto call = common_operands<Code, operands>(problem);
  call.packed = weights.packed.data;
  call.x = problem.x.data;
  call.inputs = static_cast<int>(weights.inputs);
  call.block_shift = __builtin_ctz(weights.blocksize);
  call.absmax_shift =
      call.block_shift +
      (call.absmax_8bit != nullptr ? __builtin_ctz(weights_4bit::blocks_per_nested_scale) : 0);
  call.is_dependent = is_dependent;
  call.x_is_in_packets = problem.x_is_in_packets;
  call.y_is_in_pairs =
      reinterpret_cast<std::uintptr_t>(call.y) % (2 * sizeof(T)) == 0 && call.y_stride % 2 == 0;
  call.x_stride = static_cast<unsigned>(problem.x.stride);
  return call;
}

/// In shared memory. Plain scales get a table of ones, so that they need no branch.
struct alignas(packet) tables {
  std::uint32_t code[weights_4bit::code_size];
  float absmax_code[weights_4bit::absmax_code_size];
};

class decoder {
 public:
  __device__ explicit decoder(tables& memory) : tables_(memory) {}

  /// The whole block calls this.
  template <class Code, int Threads>
  __device__ void fill(const operands& call) {
    constexpr int own_entries = weights_4bit::absmax_code_size / Threads;
    const bool is_nested = call.absmax_8bit != nullptr;
    float entries[own_entries];
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < own_entries; ++i) {
      entries[i] = is_nested ? call.absmax_code[i * Threads + threadIdx.x] : 1;
    }
    offset_ = is_nested ? *call.absmax_offset : 0;
    if (call.custom_code != nullptr) {
      if (threadIdx.x < weights_4bit::code_size) {
        tables_.code[threadIdx.x] = bits_of<Code>(call.custom_code[threadIdx.x]);
      }
    } else if (threadIdx.x == Threads - 1) {
      // Constant indices: a variable one would copy the kernel's arguments to scratch memory.
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < weights_4bit::code_size; ++i) {
        tables_.code[i] = call.code[i];
      }
    }
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < own_entries; ++i) {
      tables_.absmax_code[i * Threads + threadIdx.x] = entries[i];
    }
    __syncthreads();
  }

  [[nodiscard]] __device__ float scale(pending_scale pending) const {
    return fmaf(tables_.absmax_code[pending.entry], pending.absmax, offset_);
  }

  /// The bits of the code's value for one of a word's weights.
  [[nodiscard]] __device__ std::uint32_t look_up(std::uint32_t word, int weight) const {
    constexpr std::uint32_t byte_offsets = 0x0f0f0f0fU * sizeof tables_.code[0];
    const std::uint32_t nibbles = (weight % 2 == 0 ? word >> 2 : word << 2) & byte_offsets;
    return *reinterpret_cast<const std::uint32_t*>(reinterpret_cast<const char*>(tables_.code) +
                                                   extract_byte(nibbles, weight / 2));
  }

 private:
  tables& tables_;
  float offset_ = 0;
};

}  // namespace warp::detail::small
