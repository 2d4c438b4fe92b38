// A wave's 16 x 16 matrix product on MFMA, WMMA or mma, and which lane holds which element of it.
#pragma once

#include <warp/detail/matrix_instructions.h>
#include <warp/dtype.h>
#include <warp/matrix_support.h>
#include <warp/wave.h>

#include <cstdint>
#include <type_traits>

namespace warp {
namespace detail {

/// Without `Native`, shuffles do what the instruction would, in the same layout.
template <class T, class Instruction, bool Native>
class matrix_core_of {
  static_assert(std::is_same_v<T, fp16> || std::is_same_v<T, bf16>,
                "warpsafe: matrix_core multiplies warp::fp16 or warp::bf16");
  using whole_wave = wave<Instruction::lanes>;

 public:
  /// Whether this is the hardware's instruction. The plain version is right, but slow.
  static constexpr bool is_native = Native;
  /// Each operand has `size` lines of `depth` elements.
  static constexpr int size = matrix_size;
  static constexpr int depth = Instruction::depth;
  /// A line is cut into `parts` of `run` elements. A lane holds the same part of `lines` lines.
  static constexpr int parts = Instruction::parts;
  static constexpr int run = depth / parts;
  static constexpr int lines = Instruction::lines;
  /// How many sums a lane holds in each of its lines of `a`.
  static constexpr int columns = size * size / Instruction::lanes / lines;

  /// Two elements a word, the earlier in the low half, as they lie in memory.
  struct operand {
    std::uint32_t words[lines][run / 2];
  };

  struct sums {
    float values[lines][columns];
  };

  /// operand::words[index] and sums::values[index] belong to this line.
  [[nodiscard]] __device__ static int line(whole_wave self, int index) {
    return Instruction::line(self.lane(), index);
  }

  /// The lane's elements of a line start at `part(self) * run`.
  [[nodiscard]] __device__ static int part(whole_wave self) {
    return Instruction::part(self.lane());
  }

  /// sums::values[...][index] is the product with this line of `b`.
  [[nodiscard]] __device__ static int column(whole_wave self, int index) {
    return Instruction::column(self.lane(), index);
  }

  /// Adds to each sum (i, j) the dot product of line i of `a` and line j of `b`. Every lane of the
  /// wave must call it.
  __device__ static void multiply_add([[maybe_unused]] whole_wave self, const operand& a,
                                      const operand& b, sums& total) {
    if constexpr (Native) {
      Instruction::template issue<T>(a, b, total);
    } else {
      // Unrolled, calls that share an operand would keep its shuffled copies, and spill registers.
      WARPSAFE_DETAIL_UNROLL_BY(1)
      for (int piece = 0; piece < parts; ++piece) {
        const operand rows = self.shuffle(a, Instruction::holder(line(self, 0), piece));
        for (int j = 0; j < columns; ++j) {
          const int other = column(self, j);
          const operand held = self.shuffle(b, Instruction::holder(other, piece));
          for (int i = 0; i < lines; ++i) {
            total.values[i][j] += dot(rows.words[i], held.words[other / (size / lines)]);
          }
        }
      }
    }
  }

 private:
  __device__ static float dot(const std::uint32_t (&a)[run / 2],
                              const std::uint32_t (&b)[run / 2]) {
    const auto element = [](const std::uint32_t* words, int index) {
      return static_cast<float>(
          bit_cast<T>(static_cast<std::uint16_t>(words[index / 2] >> index % 2 * 16)));
    };
    float sum = 0;
    for (int k = 0; k < run; ++k) {
      sum += element(a, k) * element(b, k);
    }
    return sum;
  }
};

}  // namespace detail

inline namespace WARPSAFE_DETAIL_TABLE {

/// The matrix core of the target being compiled. Its constants differ between targets of one width,
/// so use it inside a body's call operator, and never in the body's members or its shared<Lanes>.
template <class T, int Lanes>
using matrix_core = detail::matrix_core_of<T, detail::matrix_instruction_of_pass<Lanes>,
                                           detail::matrix_row_of_pass != detail::matrix_row_count>;

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace warp
