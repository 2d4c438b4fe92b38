// A type for each row of the table, and the choice among them.
#pragma once

#include <warp/config.h>
#include <warp/detail/matrix_layouts.h>
#include <warp/matrix_support.h>

#ifdef WARPSAFE_BACKEND_CUDA
#include <warp/detail/backend/cuda_matrix.h>
#else
#include <warp/detail/backend/hip_matrix.h>
#endif

#include <string_view>
#include <tuple>

namespace warp::detail {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments name types.
#define WARPSAFE_DETAIL_ROW(name, lane_count, line_depth, layout, names, ...)                      \
  struct name : layout<lane_count> {                                                               \
    static constexpr int lanes = lane_count;                                                       \
    static constexpr int depth = line_depth;                                                       \
    static constexpr std::string_view targets = names;                                             \
    template <class T, class Operand, class Sums>                                                  \
    __device__ static void issue([[maybe_unused]] const Operand& a,                                \
                                 [[maybe_unused]] const Operand& b, [[maybe_unused]] Sums& sums) { \
      WARPSAFE_DETAIL_ISSUE(__VA_ARGS__);                                                          \
    }                                                                                              \
  };
WARPSAFE_DETAIL_MATRIX_TABLE(WARPSAFE_DETAIL_ROW)
#undef WARPSAFE_DETAIL_ROW
// NOLINTEND(bugprone-macro-parentheses)

/// Ends the list. Its layout is that of the plain version, where a target has no instruction.
template <int Lanes>
struct no_matrix_instruction : banded_layout<Lanes> {
  static constexpr int lanes = Lanes;
  static constexpr int depth = matrix_size;
};

#define WARPSAFE_DETAIL_ROW(name, ...) name,
template <int Lanes>
using matrix_instructions =
    std::tuple<WARPSAFE_DETAIL_MATRIX_TABLE(WARPSAFE_DETAIL_ROW) no_matrix_instruction<Lanes>>;
#undef WARPSAFE_DETAIL_ROW

inline namespace WARPSAFE_DETAIL_TABLE {

/// Holds a target's instruction to its probed width.
template <int Row, int Lanes>
constexpr bool has_width = std::tuple_element_t<Row, matrix_instructions<Lanes>>::lanes == Lanes;

#define WARPSAFE_DETAIL_ROW(name, pass, lanes, ...)                                              \
  static_assert(has_width<matrix_row_of(name), lanes>,                                           \
                "warpsafe: <warp/config.h> has " #lanes " lanes for " name                       \
                ", but its matrix instruction is laid out for the other width; configure again " \
                "to restore the header");
WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_ROW)
#undef WARPSAFE_DETAIL_ROW

#define WARPSAFE_DETAIL_ROW(name, pass, ...) \
  WARPSAFE_DETAIL_IS_THIS_PASS(pass) ? matrix_row_of(name):
constexpr int matrix_row_of_pass = WARPSAFE_DETAIL_TARGETS(WARPSAFE_DETAIL_ROW) matrix_row_count;
#undef WARPSAFE_DETAIL_ROW

template <int Lanes>
using matrix_instruction_of_pass =
    std::tuple_element_t<matrix_row_of_pass, matrix_instructions<Lanes>>;

}  // namespace WARPSAFE_DETAIL_TABLE
}  // namespace warp::detail
