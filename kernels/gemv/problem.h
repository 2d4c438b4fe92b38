#pragma once

#include <warp/detail/describe_device.h>
#include <warp/detail/packet.h>
#include <warp/gemv_4bit.h>

#include <cmath>
#include <cstdint>

namespace warp::detail {

/// Keeps a position within a row in an int.
constexpr std::int64_t max_inputs = std::int64_t{1} << 30;

/// The weights of one 16-byte packet, which is what most chunks hold.
constexpr int weights_per_chunk = 32;

/// What a block of the portable path takes of a row at a time.
constexpr int portable_step_inputs = 2048;

/// The most rows of x that share a pass over the weights in the paths for few rows.
constexpr int max_tile_rows = 16;
/// Shifted chunks leave the portable path registers for only this many. No path has fewer in its
/// tallest tile, and the grid's y counts tiles.
constexpr int shifted_tile_rows = 8;

constexpr bool starts_packet(std::uintptr_t address) { return address % sizeof(packet) == 0; }

/// Whether every row is made of whole pairs of chunks, each with one scale.
constexpr bool pairs_share_a_scale(std::int64_t inputs, int blocksize) {
  return blocksize > weights_per_chunk && inputs % (2 * weights_per_chunk) == 0;
}

/// A checked call, as the kernels read it.
struct gemv_problem {
  matrix<const void> x;
  matrix<void> y;
  const void* bias;
  weights_4bit weights;
  int block_shift;         ///< log2 of the blocksize.
  bool is_aligned;         ///< Every row of x and of the weights is made of whole, aligned packets.
  bool x_is_aligned;       ///< Every row of x starts a packet.
  bool x_is_in_packets;    ///< And ends one.
  bool packed_is_aligned;  ///< The first row of the weights starts one.
  float code[weights_4bit::code_size];  ///< The built-in code, unless weights.code is set.
};

gemv_problem describe(dtype type, matrix<const void> x, const weights_4bit& weights,
                      const void* bias, matrix<void> y);

/// Instantiated for float, fp16 and bf16 in a file each, so that they compile side by side.
template <class T>
status launch_portable(const gemv_problem& problem, stream_t stream);

/// The same for fp16 and bf16.
template <class T>
status launch_tiled(const gemv_problem& problem, const device& current, stream_t stream);

// RDNA's own path, for 16-bit types and aligned operands. With more rows, the tiled one executes
// fewer instructions.
constexpr int max_paired_rows = 2;
bool has_paired(const device& current);
status launch_paired(dtype type, const gemv_problem& problem, stream_t stream);

// NVIDIA's own paths, for 16-bit types. An estimate is in microseconds on an H100, and infinite for
// a call that the path cannot serve. A build without a path has a stand-in that serves nothing.
float estimate_tensor_core(const gemv_problem& problem, const device& current);
status launch_tensor_core(dtype type, const gemv_problem& problem, const device& current,
                          stream_t stream, bool is_dependent);
bool has_hopper(const device& current);
status estimate_hopper(const gemv_problem& problem, const device& current, float& microseconds);
status launch_hopper(dtype type, const gemv_problem& problem, const device& current,
                     stream_t stream, bool is_dependent);

status choose_path(dtype type, const gemv_problem& problem, gemv_options options,
                   const device& current, gemv_path& result);

}  // namespace warp::detail
