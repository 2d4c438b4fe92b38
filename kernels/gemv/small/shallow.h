// The product on warp::matrix_core for rows of a few chunks, where the other kernels would spend
// their time on tables and padding.
//
// A wave takes 16 outputs and some tiles of 16 rows, over all of the inputs. Each lane loads its
// own operands and stores its own results, so nothing but the small tables is shared. A chunk
// that straddles two blocks is multiplied twice, as in the tiled kernel.
#pragma once

#include <warp/launch.h>

#include <cstdint>
#include <type_traits>

#include "gemv/chunk_values.h"
#include "gemv/inputs.h"
#include "gemv/small/lines.h"
#include "gemv/small/shapes.h"

namespace warp::detail::small {

template <class T, int Shape, class Core, int Lanes>
class shallow_wave {
  static constexpr int row_tiles = shallow_shapes[Shape].row_tiles;
  static constexpr int depth = shallow_shapes[Shape].depth;
  using values = chunk_values<Core>;
  static constexpr bool is_aligned = shallow_shapes[Shape].is_aligned;
  static constexpr int line_words = values::share / weights_per_word;
  using weights_line =
      std::conditional_t<is_aligned, aligned_line<line_words>, shifted_line<line_words>>;

 public:
  __device__ shallow_wave(wave<Lanes> self, const operands& call) : self_(self), call_(call) {}

  __device__ void run(tables& memory) {
    load(0);
    float bias[Core::lines];
    WARPSAFE_DETAIL_UNROLL
    for (int line = 0; line < Core::lines; ++line) {
      bias[line] = call_.bias_of<T>(output_ + line);
    }
    decoder code(memory);
    code.fill<T, shallow_waves * Lanes>(call_);

    int input = 0;
    while (true) {
      WARPSAFE_DETAIL_UNROLL
      for (const chunk& each : loaded_) {
        if (input < call_.inputs) {
          add(each, code, input);
        }
        input += weights_per_chunk;
      }
      if (input >= call_.inputs) {
        break;
      }
      load(input);
    }
    store(bias);
  }

 private:
  using aliased_word __attribute__((may_alias)) = std::uint32_t;

  struct chunk {
    weights_line weights[Core::lines];
    values x[row_tiles];
  };

  [[nodiscard]] __device__ static int first_row(int tile) {
    return (static_cast<int>(blockIdx.y) * row_tiles + tile) * matrix_size;
  }

  [[nodiscard]] __device__ int in_chunk() const { return Core::part(self_) * values::share; }

  [[nodiscard]] __device__ const T* x_at(int tile, int line, int input) const {
    return call_.row_of_x<T>(first_row(tile) + Core::line(self_, line)) + input + in_chunk();
  }

  __device__ void load(int first) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < depth; ++i) {
      const int input = first + i * weights_per_chunk;
      if (i > 0 && input >= call_.inputs) {
        break;
      }
      WARPSAFE_DETAIL_UNROLL
      for (int line = 0; line < Core::lines; ++line) {
        loaded_[i].weights[line].load(call_, call_.row_start(output_ + line), input, in_chunk());
        WARPSAFE_DETAIL_UNROLL
        for (int tile = 0; tile < (is_aligned ? row_tiles : 0); ++tile) {
          load_packets(x_at(tile, line, input), loaded_[i].x[tile].pairs[line]);
        }
      }
    }
    if constexpr (!is_aligned) {
      if (call_.x_is_in_packets) {
        load_ragged_x<true>(first);
      } else {
        load_ragged_x<false>(first);
      }
    }
  }

  /// Inputs past the row's end are zero. A branch between two chunks would wait for the first.
  template <bool InPackets>
  __device__ void load_ragged_x(int first) {
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < depth * row_tiles * Core::lines; ++i) {
      const int step = i / (row_tiles * Core::lines);
      const int tile = i / Core::lines % row_tiles;
      const int input = first + step * weights_per_chunk;
      const T* const source = x_at(tile, i % Core::lines, input);
      const int count = call_.inputs - input - in_chunk();
      auto& pairs = loaded_[step].x[tile].pairs[i % Core::lines];
      if constexpr (InPackets) {
        load_packets(source, pairs, count);
      } else {
        load_elements(source, count, pairs);
      }
    }
  }

  [[nodiscard]] __device__ values decode(const chunk& loaded, const decoder& code) const {
    values weights;
    WARPSAFE_DETAIL_UNROLL
    for (int line = 0; line < Core::lines; ++line) {
      WARPSAFE_DETAIL_UNROLL
      for (int i = 0; i < values::share; i += 2) {
        const std::uint32_t word =
            loaded.weights[line].word(i / weights_per_word, call_.row_start(output_ + line));
        weights.pairs[line][i / 2] = code.look_up(word, i % weights_per_word) +
                                     (code.look_up(word, i % weights_per_word + 1) << 16);
      }
    }
    return weights;
  }

  __device__ void add(const chunk& loaded, const decoder& code, int input) {
    const values weights = decode(loaded, code);
    WARPSAFE_DETAIL_UNROLL
    for (int side = 0; side < weights_line::sides; ++side) {
      float scales[Core::lines];
      values marks;
      WARPSAFE_DETAIL_UNROLL
      for (int line = 0; line < Core::lines; ++line) {
        const int first_side = first_side_size(call_.row_start(output_ + line));
        // An empty side's product of zero would not cancel an infinite scale.
        const bool exists =
            side == 0 || (first_side < weights_per_chunk && input + first_side < call_.inputs);
        scales[line] = exists ? code.scale(loaded.weights[line].scale(side)) : 0;
        marks.mark_first(line, first_side - in_chunk());
      }
      const values kept = is_aligned ? weights : weights.one_side(marks, side);
      WARPSAFE_DETAIL_UNROLL
      for (int tile = 0; tile < row_tiles; ++tile) {
        typename Core::sums product = {};
        kept.multiply_add(self_, loaded.x[tile], product);
        add_scaled<Core>(product, scales, totals_[tile]);
      }
    }
  }

  __device__ void store(const float (&bias)[Core::lines]) const {
    static_assert(Core::lines <= 2);
    if (Core::lines == 2 && call_.y_is_in_pairs && output_ + 1 < call_.outputs) {
      for_each_row(bias, [](T* place, std::uint32_t pair) {
        *reinterpret_cast<aliased_word*>(place) = pair;
      });
    } else if (output_ < call_.outputs) {
      for_each_row(bias, [&](T* place, std::uint32_t pair) {
        place[0].bits = static_cast<std::uint16_t>(pair);
        if (Core::lines == 2 && output_ + 1 < call_.outputs) {
          place[1].bits = static_cast<std::uint16_t>(pair >> 16);
        }
      });
    }
  }

  /// Calls `visit(place, pair)` with the results of the lane's first and last line.
  template <class Visit>
  __device__ void for_each_row(const float (&bias)[Core::lines], Visit visit) const {
    constexpr int last = Core::lines - 1;
    const unsigned own_first = first_row(0) + Core::column(self_, 0);
    T* const first = static_cast<T*>(call_.y) + (own_first * call_.y_stride + output_);
    WARPSAFE_DETAIL_UNROLL
    for (int i = 0; i < row_tiles * Core::columns; ++i) {
      const int column = i % Core::columns;
      const auto& sums = totals_[i / Core::columns].values;
      const unsigned further =
          i / Core::columns * matrix_size + Core::column(self_, column) - Core::column(self_, 0);
      if (own_first + further < static_cast<unsigned>(call_.rows)) {
        visit(first + further * call_.y_stride,
              round_pair<T>(sums[0][column] + bias[0], sums[last][column] + bias[last]));
      }
    }
  }

  const wave<Lanes> self_;
  const operands& call_;
  /// The lane's lines get neighbouring outputs, so that it can store them together.
  const int output_ =
      (static_cast<int>(blockIdx.x) * shallow_waves + self_.index_in_block()) * matrix_size +
      Core::line(self_, 0) * Core::lines;
  chunk loaded_[depth];
  typename Core::sums totals_[row_tiles] = {};
};

template <class T, int Shape>
struct shallow_body {
  operands call;

  static constexpr int block_threads(int lanes) { return shallow_waves * lanes; }

  template <int Lanes>
  struct shared : tables {};

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self, shared<Lanes>& block) const {
    if (call.is_dependent) {
      await_previous_kernel();
    }
    shallow_wave<T, Shape, matrix_core<T, Lanes>, Lanes>(self, call).run(block);
  }
};

}  // namespace warp::detail::small
