// One 16 x 16 product of small integers, which every type and every order of summing gets exactly.
#pragma once

#include <warp/launch.h>
#include <warp/matrix_core.h>

#include <cmath>

#include "support/device_test.h"
#include "support/random.h"

namespace warp::test {

constexpr int matrix_depth = 64;

template <class T>
struct own_core {
  template <int Lanes>
  using type = matrix_core<T, Lanes>;
};

/// c = a b^T, as docs/writing-kernels.md shows it.
template <class T, class Cores>
struct multiply_tile {
  const T* a;
  const T* b;
  float* c;
  int* is_native;

  static constexpr int block_threads(int lanes) { return lanes; }

  template <class Core, int Lanes>
  __device__ static typename Core::operand load(wave<Lanes> self, const T* lines) {
    typename Core::operand held;
    for (int i = 0; i < Core::lines; ++i) {
      __builtin_memcpy(held.words[i],
                       lines + Core::line(self, i) * matrix_depth + Core::part(self) * Core::run,
                       sizeof held.words[i]);
    }
    return held;
  }

  template <int Lanes>
  __device__ void operator()([[maybe_unused]] wave<Lanes> self) const {
    using core = typename Cores::template type<Lanes>;
    if constexpr (!std::is_void_v<core>) {
      typename core::sums total = {};
      for (int k = 0; k < matrix_depth; k += core::depth) {
        core::multiply_add(self, load<core>(self, a + k), load<core>(self, b + k), total);
      }
      for (int i = 0; i < core::lines; ++i) {
        for (int j = 0; j < core::columns; ++j) {
          c[core::line(self, i) * core::size + core::column(self, j)] = total.values[i][j];
        }
      }
      if (self.lane() == 0) {
        *is_native = core::is_native;
      }
    }
  }
};

template <class T>
struct matrix_case {
  static constexpr int size = 16;
  std::vector<T> a, b;
  std::vector<float> expected = std::vector<float>(size * size);

  matrix_case() {
    random_source random(16);
    for (int i = 0; i < size * matrix_depth; ++i) {
      a.emplace_back(static_cast<float>(random.between(0, 200) - 100));
      b.emplace_back(static_cast<float>(random.between(0, 200) - 100));
    }
    for (int i = 0; i < size * size; ++i) {
      for (int k = 0; k < matrix_depth; ++k) {
        expected[i] += static_cast<float>(a[i / size * matrix_depth + k]) *
                       static_cast<float>(b[i % size * matrix_depth + k]);
      }
    }
  }

  /// Returns whether the hardware's instruction did it.
  template <class Cores>
  // NOLINTNEXTLINE(modernize-use-nodiscard): most callers want only the check.
  bool check() const {
    device_array<T> device_a(a);
    device_array<T> device_b(b);
    device_array<float> c(std::vector<float>(size * size, NAN));
    device_array<int> is_native({-1});
    must(launch(
        multiply_tile<T, Cores>{device_a.data(), device_b.data(), c.data(), is_native.data()},
        waves(1), nullptr));
    EXPECT_EQ(c.read(), expected);
    return is_native.read()[0] == 1;
  }
};

}  // namespace warp::test
