// Brings a warp the scales of its 16 outputs, through shared memory of its own.
//
// A load costs a cycle for each cache line that it touches, so the lanes lie along the rows: in
// each span they load the next batch of 16 steps for 4 outputs. After four spans that batch is
// complete.
#pragma once

#include "gemv/hopper/tile.h"

namespace warp::detail::hopper {

class scale_reader {
  static constexpr int batch_spans = batch_steps / span_steps;
  static constexpr int quads_at_once = lanes / batch_steps;
  static constexpr int quad_bytes = sizeof(warp_scales) / 2 / warp_quads;
  static_assert(batch_spans * quads_at_once == warp_quads);

 public:
  /// Starts loading the first batch. `first_output` is the warp's, and `end_output` the tile's.
  __device__ scale_reader(const operands& call, int first_output, int end_output, int first_span)
      : call_(call),
        end_output_(end_output),
        output_(static_cast<int>(ptx::keep(first_output + lane() / batch_steps * 2))),
        step_(static_cast<int>(ptx::keep(first_span * span_steps + lane() % batch_steps))) {
    if (is_nested()) {
      offset_ = *call.absmax_offset;
    }
    WARPSAFE_DETAIL_UNROLL
    for (int part = 0; part < batch_spans; ++part) {
      first_batch_[part] = fetch(part, 0);
    }
    pending_ = fetch(0, 1);
  }

  /// Call once the block's tables are filled.
  __device__ void start(warp_scales& slots, const float* absmax_code) {
    absmax_code_ = absmax_code;
    written_ =
        ptx::keep(ptx::shared_address(&slots[0][lane() / batch_steps][lane() % batch_steps]));
    read_ = ptx::keep(ptx::shared_address(slots[0][lane() / quad_lanes]));
    __syncwarp();
    WARPSAFE_DETAIL_UNROLL
    for (int part = 0; part < batch_spans; ++part) {
      publish(first_batch_[part], part);
    }
    __syncwarp();
  }

  /// Call once in each span, counted from the first, before reading any of the next span's scales.
  __device__ void refill(unsigned span) {
    publish(pending_, span + batch_spans);
    __syncwarp();
    pending_ = fetch((span + 1) % batch_spans, (span + 1) / batch_spans + 1);
  }

  /// The scales of the quad's two outputs in an even step, and then in the next.
  [[nodiscard]] __device__ packet read(unsigned span, int step) const {
    return ptx::load_packet(read_ + span / batch_spans % 2 * warp_quads * quad_bytes +
                            (span % batch_spans * span_steps + step) * sizeof(float2));
  }

 private:
  /// Two scales on their way from memory.
  struct loads {
    float absmax[2];
    std::uint32_t entries[2];
  };

  __device__ static int lane() { return static_cast<int>(threadIdx.x % lanes); }
  [[nodiscard]] __device__ bool is_nested() const { return call_.absmax_8bit != nullptr; }

  /// Past the row's end x is zero, but that would not cancel an infinite scale; none is loaded
  /// there.
  [[nodiscard]] __device__ loads fetch(unsigned part, unsigned batch) const {
    const int step = step_ + static_cast<int>(batch * batch_steps);
    loads result = {};
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < 2; ++i) {
      const int output = output_ + static_cast<int>(part * quads_at_once * 2) + i;
      const bool exists = output < end_output_ && step < call_.steps;
      const unsigned flat_step = static_cast<unsigned>(output) * call_.steps + step;
      ptx::load_if(exists && is_nested(),
                   call_.absmax_8bit + (flat_step >> call_.step_to_block_shift), result.entries[i]);
      ptx::load_if(exists, call_.absmax + (flat_step >> call_.step_to_absmax_shift),
                   result.absmax[i]);
    }
    return result;
  }

  /// Parts count through the batches, which alternate between the two halves of the slots.
  __device__ void publish(const loads& loaded, unsigned part) const {
    float scales[2];
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < 2; ++i) {
      scales[i] = is_nested() ? fmaf(absmax_code_[loaded.entries[i]], loaded.absmax[i], offset_)
                              : loaded.absmax[i];
    }
    ptx::store_pair(written_ + part % (2 * batch_spans) * quads_at_once * quad_bytes, scales[0],
                    scales[1]);
  }

  const operands& call_;
  int end_output_;
  int output_;
  int step_;
  float offset_ = 0;
  loads first_batch_[batch_spans];
  loads pending_;
  const float* absmax_code_ = nullptr;
  std::uint32_t written_ = 0;
  std::uint32_t read_ = 0;
};

}  // namespace warp::detail::hopper
