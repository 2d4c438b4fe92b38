// A warpgroup that multiplies. Three steps are under way at once:
//
//   step s       wgmma multiplies its code values by x; then its scale adds the product to the sums
//   step s + 1   meanwhile, its bytes become code values
//   step s + 2   its bytes are loaded, into the registers that step s has just left
//
// In the tallest tiles wgmma adds to the sums itself, and sum_units.h says how they are scaled.
#pragma once

#include <warp/launch.h>

#include "gemv/hopper/decoder.h"
#include "gemv/hopper/producer.h"
#include "gemv/hopper/scales.h"
#include "gemv/hopper/slice_sums.h"
#include "gemv/hopper/sum_units.h"

namespace warp::detail::hopper {

template <class T, class Tile>
class consumer {
  using sums = typename Tile::sums;
  using step_weights = typename Tile::step_weights;

  /// The block starts with equal shares of the registers, counted in eights.
  static constexpr int block_registers =
      65536 / Tile::threads / 8 * 8 * (Tile::consumer_groups + 1);
  static constexpr int registers =
      (block_registers - producer_registers) / Tile::consumer_groups / 8 * 8;
  /// With tall tiles two groups take turns, so that one scales while the other multiplies.
  static constexpr bool takes_turns =
      Tile::output_groups == 2 && Tile::input_groups == 1 && Tile::rows > 64;

 public:
  __device__ consumer(wave<lanes> self, const operands& call, typename Tile::shared& block,
                      int warp)
      : self_(self),
        call_(call),
        block_(block),
        warp_(warp),
        spans_(call, input_group()),
        multiplied_(block, input_group()) {}

  __device__ void run() {
    ptx::claim_registers<registers>();
    await_previous_kernel();
    bool is_first = true;
    for_each_tile<Tile>(call_, [&](corner first) {
      scale_reader scales(call_, first.output + warp_output(),
                          min(first.output + call_.tile_outputs, call_.outputs), spans_.first);
      if (is_first) {
        set_up();
        is_first = false;
      }
      sums totals = {};
      if (spans_.first < spans_.end) {
        scales.start(block_.scales[warp_], block_.absmax_code);
        multiply(scales, totals);
      }
      const tile_writer<T, Tile> writer(call_, first);
      if (Tile::input_groups == 1 && cluster_blocks() == 1) {
        writer.store_own(quad_output(warp_output()), totals);
      } else {
        slice_sums<T, Tile>(writer, block_).store(warp_, input_group(), warp_output(), totals);
      }
    });
    if (takes_turns && group() == 0) {
      await_turn();  // The other group has passed it once more.
    }
  }

 private:
  [[nodiscard]] __device__ int group() const { return warp_ / ptx::warpgroup_warps; }
  [[nodiscard]] __device__ int input_group() const {
    return Tile::input_groups == 1 ? 0 : group() / Tile::output_groups;
  }
  [[nodiscard]] __device__ int warp_output() const { return warp_ * warp_outputs % Tile::outputs; }

  __device__ void await_turn() const {
    ptx::wait_at<Tile::consumer_threads>(barrier::first_turn + group());
  }
  __device__ void pass_turn() const {
    ptx::arrive_at<Tile::consumer_threads>(barrier::first_turn + 1 - group());
  }

  __device__ void set_up() {
    const bool has_entry =
        call_.absmax_8bit != nullptr && threadIdx.x < weights_4bit::absmax_code_size;
    static_assert(Tile::consumer_threads >= weights_4bit::absmax_code_size);
    const float entry = has_entry ? call_.absmax_code[threadIdx.x] : 0;
    block_.code.template fill<T, Tile::consumer_threads>(self_, call_.custom_code, call_.code);
    if (has_entry) {
      block_.absmax_code[threadIdx.x] = entry;
    }
    ptx::wait_at<Tile::threads>(barrier::set_up);
    if (takes_turns && group() == 1) {
      pass_turn();
    }
  }

  __device__ void start_products(const step_weights& weights, int step, sums& products) const {
    const int input = step % Tile::stage_steps * Tile::step_inputs;
    const std::uint64_t x = ptx::describe_lines(ptx::shared_address(multiplied_.stage().x));
    const auto x_at = [&](int product) {
      const int k = input + product * ptx::wgmma_depth;
      return x + (k / line_inputs * Tile::rows * line_inputs + k % line_inputs) * sizeof(T) /
                     sizeof(packet);
    };
    if constexpr (takes_turns) {
      await_turn();
    }
    ptx::begin_products(products);
    ptx::start_product<T, Tile::adds_in_place>(weights[0], x_at(0), products);
    WARPSAFE_DETAIL_UNROLL
    for (int i = 1; i < Tile::step_inputs / ptx::wgmma_depth; ++i) {
      ptx::start_product<T, true>(weights[i], x_at(i), products);
    }
    ptx::end_products();
    if constexpr (takes_turns) {
      pass_turn();
    }
  }

  __device__ void multiply(scale_reader& scales, sums& totals) {
    const decoder<Tile> decode(block_.code, quad_output(warp_output()),
                               warp_output() < call_.tile_outputs);
    ring_position<Tile> loaded = multiplied_;
    step_weights weights[2];
    // Past the slice's end the steps go through the motions on stale bytes, and are not multiplied.
    const auto load = [&](int step, bool exists) {
      if (step % Tile::stage_steps == 0 && exists) {
        loaded.await_data();
      }
      decode.load(loaded.stage(), step % Tile::stage_steps, weights[step % 2]);
      if ((step + 1) % Tile::stage_steps == 0) {
        loaded.advance();
      }
    };
    // Called with every step in order, from the span's second to the next span's first.
    packet scale_pairs = scales.read(0, 0);
    const auto scales_at = [&](int span, int step) {
      if (step == span_steps - 1) {
        scales.refill(span);
      }
      if (step % 2 == 0 && step > 0) {
        scale_pairs = scales.read(span + step / span_steps, step % span_steps);
      }
      return float2{bit_cast<float>(scale_pairs.words[step % 2 * 2]),
                    bit_cast<float>(scale_pairs.words[step % 2 * 2 + 1])};
    };
    float2 next_scales = scales_at(0, 0);
    load(0, true);
    load(1, true);
    decode.look_up(weights[0]);
    sum_units<T, Tile> units;
    if constexpr (Tile::adds_in_place) {
      units.enter(next_scales, weights[0]);
    }

    sums separate = {};
    sums& products = Tile::adds_in_place ? totals : separate;
    const int count = spans_.end - spans_.first;
    for (int span = 0; span < count; ++span) {
      WARPSAFE_DETAIL_UNROLL
      for (int step = 0; step < span_steps; ++step) {
        float2 factors = next_scales;
        start_products(weights[step % 2], step, products);
        decode.look_up(weights[(step + 1) % 2]);
        next_scales = scales_at(span, step + 1);
        if constexpr (Tile::adds_in_place) {
          factors = units.enter(next_scales, weights[(step + 1) % 2]);
        }
        ptx::wait_for_products(products);
        if ((step + 1) % Tile::stage_steps == 0) {
          multiplied_.emptied().arrive_for_warp();
          multiplied_.advance();
        }
        load(step + 2, step + 2 < span_steps || span + 1 < count);
        scale(products, factors, totals);
      }
    }
    if constexpr (Tile::adds_in_place) {
      scale(totals, units.current(), totals);
    }
  }

  /// There is a factor for each of the quad's outputs.
  __device__ static void scale(const sums& products, float2 factors, sums& totals) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < Tile::rows / 2; ++i) {
      const float factor = i / 2 % 2 == 0 ? factors.x : factors.y;
      totals[i] = Tile::adds_in_place ? products[i] * factor : fmaf(products[i], factor, totals[i]);
    }
    ptx::pin(totals);
  }

  const wave<lanes> self_;
  const operands& call_;
  typename Tile::shared& block_;
  const int warp_;
  const slice<Tile> spans_;
  ring_position<Tile> multiplied_;
};

}  // namespace warp::detail::hopper
