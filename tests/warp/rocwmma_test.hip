// An emulator and our table could share a mistake about the layouts. AMD's own library cannot.
#include <rocwmma/rocwmma.hpp>

#include "warp/matrix_case.h"

namespace warp::test {
namespace {

template <class Element, int Depth>
struct multiply_with_rocwmma {
  const Element* a;
  const Element* b;
  float* c;

  static constexpr int block_threads(int lanes) { return lanes; }

  template <int Lanes>
  __device__ void operator()(wave<Lanes> /*self*/) const {
    if constexpr (matrix_core<fp16, Lanes>::is_native) {
      using namespace rocwmma;
      fragment<matrix_a, 16, 16, Depth, Element, row_major> rows;
      fragment<matrix_b, 16, 16, Depth, Element, col_major> columns;
      fragment<accumulator, 16, 16, Depth, float> total;
      fill_fragment(total, 0.0F);
      for (int k = 0; k < matrix_depth; k += Depth) {
        load_matrix_sync(rows, a + k, matrix_depth);
        load_matrix_sync(columns, b + k, matrix_depth);
        mma_sync(total, rows, columns, total);
      }
      store_matrix_sync(c, total, 16, mem_row_major);
    }
  }
};

template <class T, class Element>
void expect_both_right() {
  const matrix_case<T> product;
  device_array<T> a(product.a);
  device_array<T> b(product.b);
  device_array<float> c(std::vector<float>(product.expected.size(), NAN));
  must(launch(
      multiply_with_rocwmma<Element, 32>{reinterpret_cast<const Element*>(a.data()),
                                         reinterpret_cast<const Element*>(b.data()), c.data()},
      waves(1), nullptr));
  EXPECT_EQ(c.read(), product.expected);
  EXPECT_TRUE(product.template check<own_core<T>>());
}

WARPSAFE_SUITE(RocWmma, device_test);

TEST_P(RocWmma, AgreesWithTheMatrixCore) {
  if (!has_matrix_cores(device_)) {
    GTEST_SKIP() << "needs MFMA or WMMA";
  }
  expect_both_right<fp16, rocwmma::float16_t>();
  expect_both_right<bf16, rocwmma::bfloat16_t>();
}

}  // namespace
}  // namespace warp::test
