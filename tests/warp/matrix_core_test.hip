#include <warp/launch.h>
#include <warp/matrix_core.h>

#include "warp/matrix_case.h"

#if __has_include(<boost/preprocessor/seq.hpp>)
#include <boost/preprocessor/seq.hpp>
#endif

namespace warp::test {
namespace {

/// Whether every sum has one holder, and every part of a line the holder that the layout names.
template <class Instruction>
constexpr bool is_a_layout() {
  constexpr int size = detail::matrix_size;
  int holders[size][size] = {};
  for (int lane = 0; lane < Instruction::lanes; ++lane) {
    for (int i = 0; i < size * size / Instruction::lanes; ++i) {
      ++holders[Instruction::line(lane, i % Instruction::lines)]
               [Instruction::column(lane, i / Instruction::lines)];
    }
  }
  bool holds = true;
  for (int i = 0; i < size * size; ++i) {
    const int line = i / size;
    const int part = i % Instruction::parts;
    const int lane = Instruction::holder(line, part);
    holds = holds && holders[line][i % size] == 1 && Instruction::part(lane) == part &&
            Instruction::line(lane, line / (size / Instruction::lines)) == line;
  }
  return holds;
}

template <class T, class Instruction>
struct plain_core {
  template <int Lanes>
  using type = std::conditional_t<Lanes == Instruction::lanes,
                                  detail::matrix_core_of<T, Instruction, false>, void>;
};

/// Only a pass whose target has the instruction can compile it.
template <class T, class Instruction>
struct native_core {
  template <int Lanes>
  using type =
      std::conditional_t<std::is_same_v<detail::matrix_instruction_of_pass<Lanes>, Instruction>,
                         matrix_core<T, Lanes>, void>;
};

template <class Instruction>
constexpr bool serves(std::string_view target) {
  const int row = detail::matrix_row_of(target);
  return row < detail::matrix_row_count && detail::matrix_targets[row] == Instruction::targets;
}

WARPSAFE_SUITE(MatrixCore, device_test);

#ifdef BOOST_PP_SEQ_FOR_EACH
#define MATRIX_ROW_NAME(name, ...) (name)
#define MATRIX_INSTRUCTIONS WARPSAFE_DETAIL_MATRIX_TABLE(MATRIX_ROW_NAME)
#define MATRIX_TYPES (fp16)(bf16)

#define MATRIX_CHECK_LAYOUT(r, data, name) static_assert(is_a_layout<detail::name>());
BOOST_PP_SEQ_FOR_EACH(MATRIX_CHECK_LAYOUT, , MATRIX_INSTRUCTIONS)

#define MATRIX_PLAIN_TEST(test, name, T)                   \
  TEST_P(MatrixCore, test) {                               \
    if (device_.lanes != detail::name::lanes) {            \
      GTEST_SKIP() << "its layout is for the other width"; \
    }                                                      \
    matrix_case<T>().check<plain_core<T, detail::name>>(); \
  }
#define MATRIX_NATIVE_TEST(test, row, T)                                  \
  TEST_P(MatrixCore, test) {                                              \
    if (!serves<detail::row>(GetParam().name)) {                          \
      GTEST_SKIP() << "it is not this target's instruction";              \
    }                                                                     \
    EXPECT_TRUE((matrix_case<T>().check<native_core<T, detail::row>>())); \
  }
#define MATRIX_NAME(version, name, T) BOOST_PP_SEQ_CAT((version)(name)(_)(T))
#define MATRIX_TEST_OF(name, T)                                     \
  MATRIX_PLAIN_TEST(MATRIX_NAME(PlainVersionOf_, name, T), name, T) \
  MATRIX_NATIVE_TEST(MATRIX_NAME(NativeVersionOf_, name, T), name, T)
#define MATRIX_TEST(r, pair) MATRIX_TEST_OF(BOOST_PP_SEQ_ELEM(0, pair), BOOST_PP_SEQ_ELEM(1, pair))
BOOST_PP_SEQ_FOR_EACH_PRODUCT(MATRIX_TEST, (MATRIX_INSTRUCTIONS)(MATRIX_TYPES))
#else
TEST_P(MatrixCore, EveryRowOfTheTable) { GTEST_SKIP() << "needs Boost.Preprocessor's headers"; }
#endif

TEST_P(MatrixCore, MultipliesWithTheTargetsOwnInstruction) {
  EXPECT_EQ(matrix_case<fp16>().check<own_core<fp16>>(), has_matrix_cores(device_));
  EXPECT_EQ(matrix_case<bf16>().check<own_core<bf16>>(), has_matrix_cores(device_));
}

TEST(MatrixTable, GivesEachTargetItsInstruction) {
  EXPECT_TRUE(serves<detail::mfma_16x16x16>("gfx90a:xnack+"));
  EXPECT_TRUE(serves<detail::mfma_16x16x16>("gfx942"));
  EXPECT_TRUE(serves<detail::mfma_16x16x32>("gfx950"));
  EXPECT_TRUE(serves<detail::wmma_gfx11>("gfx11-generic"));
  EXPECT_TRUE(serves<detail::wmma_gfx12>("gfx1201"));
  EXPECT_TRUE(serves<detail::mma_m16n8k16>("sm_100f"));
  for (const char* target : {"gfx906", "gfx9-generic", "gfx1030", "gfx1250", "sm_75", "sim64"}) {
    EXPECT_EQ(detail::matrix_row_of(target), detail::matrix_row_count) << target;
  }
}

}  // namespace
}  // namespace warp::test
