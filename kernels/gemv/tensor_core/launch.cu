// Decides whether the tensor-core GEMV can serve a call, and launches it.
#include <warp/launch.h>

#include <algorithm>
#include <atomic>

#include "gemv/tensor_core/kernel.h"

namespace warp::detail {
namespace tensor_core {
namespace {

static_assert(targets[0].lanes == lanes,
              "warpsafe: the probed width is not that of PTX's fragments");

/// x has 16-bit elements.
constexpr int x_per_packet = sizeof(packet) / sizeof(std::uint16_t);

/// The kernel counts in 32 bits, which reaches 16 GB of weights.
bool fits_indices(const gemv_problem& problem) {
  constexpr std::int64_t limit = std::int64_t{1} << 30;
  const std::int64_t chunks = problem.weights.inputs / weights_per_chunk;
  return chunks > 0 && (problem.weights.outputs + tile_outputs) * chunks <= limit &&
         (problem.x.rows - 1) * problem.x.stride / x_per_packet <= limit;
}

/// The architecture that this device's code was compiled for, which may be older than the device.
status loaded_architecture(const device& current, int& result) {
  static std::atomic<int> cached[max_devices];
  result = cached[current.ordinal].load(std::memory_order_relaxed);
  if (result == 0) {
    cudaFuncAttributes attributes{};
    WARPSAFE_TRY(to_status(cudaFuncGetAttributes(&attributes, gemv<kernel<bf16, 2, 2>>),
                           "loading the tensor-core GEMV"));
    result = attributes.ptxVersion;
    cached[current.ordinal].store(result, std::memory_order_relaxed);
  }
  return {};
}

operands compact(const gemv_problem& problem, bool is_dependent) {
  const weights_4bit& weights = problem.weights;
  operands call{};
  call.packed = reinterpret_cast<const packet*>(weights.packed.data);
  call.x = static_cast<const packet*>(problem.x.data);
  call.absmax = weights.absmax.data;
  call.absmax_8bit = weights.absmax_offset != nullptr ? weights.absmax_8bit.data : nullptr;
  call.absmax_code = weights.absmax_code.data;
  call.absmax_offset = weights.absmax_offset;
  call.outputs = static_cast<int>(weights.outputs);
  call.chunks = static_cast<int>(weights.inputs / weights_per_chunk);
  call.last_chunk = call.outputs * call.chunks - 1;
  call.rows = static_cast<int>(problem.x.rows);
  call.chunk_to_block_shift = __builtin_ctz(weights.blocksize / weights_per_chunk);
  call.is_dependent = is_dependent;
  call.x_stride = static_cast<unsigned>(problem.x.stride / x_per_packet);
  call.custom_code = weights.code.data;
  call.bias = problem.bias;
  call.y = problem.y.data;
  call.y_stride = problem.y.stride;
  std::copy(std::begin(problem.code), std::end(problem.code), call.code);
  return call;
}

/// More blocks hide more latency, unless they leave much of the last round of tiles empty.
int resident_blocks(int tiles, int units, int max_per_unit) {
  const auto places = [&](int per_unit) { return divide_up(tiles, units * per_unit) * per_unit; };
  const bool fewer = max_per_unit > 2 && 5 * places(max_per_unit - 1) < 4 * places(max_per_unit);
  return std::min(tiles, units * (fewer ? max_per_unit - 1 : max_per_unit));
}

/// Not warp::launch, which keeps to the shared memory that every kernel has without asking.
template <class Kernel>
status launch_shape(const operands& call, const device& current, stream_t stream) {
  constexpr int shared = sizeof(typename Kernel::shared);
  // A dependent's blocks go wherever room comes free. Unless two fill a unit, some units get three.
  constexpr int two_to_a_unit = 80 * 1024;
  static_assert(shared <= two_to_a_unit);
  const int blocks = resident_blocks(divide_up(call.outputs, tile_outputs), current.compute_units,
                                     Kernel::max_blocks_per_unit);
  const bool must_spread = call.is_dependent && blocks <= 2 * current.compute_units;
  WARPSAFE_TRY(
      to_status(cudaFuncSetAttribute(gemv<Kernel>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                     two_to_a_unit),
                "reserving shared memory for the tensor-core GEMV"));

  cudaLaunchAttribute overlap{};
  overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  overlap.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(blocks, divide_up(call.rows, Kernel::rows));
  config.blockDim = dim3(threads);
  config.dynamicSmemBytes = must_spread ? two_to_a_unit : shared;
  config.stream = stream;
  config.attrs = &overlap;
  config.numAttrs = call.is_dependent ? 1 : 0;
  return to_status(cudaLaunchKernelEx(&config, gemv<Kernel>, call), "launching a kernel");
}

/// Uses the smallest of the tile heights that holds every row, else the largest.
template <class T, int Rows = 2>
status launch_rows(const operands& call, const device& current, stream_t stream) {
  if constexpr (Rows < max_tile_rows) {
    if (call.rows > Rows) {
      return launch_rows<T, 2 * Rows>(call, current, stream);
    }
  }
  const bool pairs_share_a_scale = call.chunk_to_block_shift > 0 && call.chunks % 2 == 0;
  return pairs_share_a_scale ? launch_shape<kernel<T, Rows, 2>>(call, current, stream)
                             : launch_shape<kernel<T, Rows, 1>>(call, current, stream);
}

}  // namespace
}  // namespace tensor_core

std::optional<status> launch_vendor_path(dtype type, const gemv_problem& problem, stream_t stream,
                                         bool dependent_launch) {
  using namespace tensor_core;
  if (type == dtype::fp32 || !problem.is_aligned || !fits_indices(problem)) {
    return std::nullopt;
  }
  const device* current = nullptr;
  WARPSAFE_TRY(cached_current_device(current));
  int architecture = 0;
  WARPSAFE_TRY(loaded_architecture(*current, architecture));
  if (architecture < WARPSAFE_DETAIL_FIRST_WITH_MMA) {
    return std::nullopt;
  }
  WARPSAFE_TRY(check_stream(stream, *current));
  const operands call =
      compact(problem, dependent_launch && architecture >= WARPSAFE_DETAIL_FIRST_WITH_OVERLAP);
  return type == dtype::fp16 ? launch_rows<fp16>(call, *current, stream)
                             : launch_rows<bf16>(call, *current, stream);
}

}  // namespace warp::detail
