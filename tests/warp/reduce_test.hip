// Reductions and scans at every group size: against a host loop, and against the plain shuffle
// versions that the vendors' fast paths replace.
#include <warp/launch.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
#include <type_traits>
#include <vector>

#include "support/each_thread.h"
#include "support/folds.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(Reduce, device_test);

template <class T>
struct folds {
  T reduced, inclusive, exclusive, reduced_plainly, inclusive_plainly;
};

/// The whole wave calls, in parts; or with `Apart`, each group that does not sit out.
template <class T, class Op, bool Apart>
struct fold {
  Op op;
  T initial;

  template <int Size, int Lanes>
  __device__ void operator()(wave<Lanes> whole, T value, folds<T>& out) const {
    constexpr int together = Apart ? Size : Lanes;
    using plain = detail::plain_collectives<Size, together, Lanes>;
    const auto self = split<together>(whole);
    if (Apart && sits_out(self.index_in_grid())) {
      return;
    }
    out = {self.template reduce<Size>(value, op), self.template inclusive_scan<Size>(value, op),
           self.template exclusive_scan<Size>(value, initial, op), plain::reduce(value, op),
           plain::inclusive_scan(value, op)};
  }
};

template <class T>
void expect_same(const char* what, T seen, T expected) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(seen) && std::isnan(expected)) {
      return;
    }
  }
  EXPECT_EQ(seen, expected) << what;
}

/// The documented order: doubling shifts within each 16 lanes, then halves of 32 and of 64.
template <class T, class Op>
T scan_up_to(const T* group, int lane, const Op& op) {  // NOLINT(misc-no-recursion)
  const int half = lane >= 32 ? 32 : 16;
  if (lane >= half) {
    return op(scan_up_to(group, half - 1, op), scan_up_to(group + half, lane - half, op));
  }
  std::vector<T> values(group, group + lane + 1);
  for (int distance = 1; distance <= lane; distance *= 2) {
    for (int i = lane; i >= distance; --i) {
      values[i] = op(values[i - distance], values[i]);
    }
  }
  return values[lane];
}

template <class T>
using host_operator = std::function<T(T, T)>;

template <class T>
void check_results(int lanes, bool apart, const std::vector<T>& values, T initial,
                   const host_operator<T>& op, const std::vector<folds<T>>& results) {
  for_each_result(lanes, [&](int size, int thread, int index) {
    if (apart && sits_out(thread / size)) {
      return;
    }
    const folds<T>& seen = results[index];
    const int lane = thread % size;
    const T* const group = &values[thread - lane];
    expect_same("reduce", seen.reduced, fold_pairwise(group, size, op));
    expect_same("plain reduce", seen.reduced_plainly, seen.reduced);
    expect_same("inclusive_scan", seen.inclusive, scan_up_to(group, lane, op));
    expect_same("plain inclusive_scan", seen.inclusive_plainly, seen.inclusive);
    expect_same("exclusive_scan", seen.exclusive,
                lane == 0 ? initial : op(initial, scan_up_to(group, lane - 1, op)));
  });
}

template <bool Apart = false, class T, class Op, class HostOp>
void check_folds(int lanes, const std::vector<T>& values, Op op, HostOp host_op) {
  const T initial = values[7];
  check_results<T>(lanes, Apart, values, initial, host_op,
                   run_each_thread<folds<T>>(fold<T, Op, Apart>{op, initial}, values));
}

template <class T>
std::vector<T> random_integers() {
  return random_source(5).integers<T>(thread_count);
}

TEST_P(Reduce, AddsFloatsInAFixedOrder) {
  check_folds(GetParam().lanes, ragged_reals<float>(thread_count), plus{}, std::plus<>{});
}

TEST_P(Reduce, AddsDoublesInGroupsApart) {
  check_folds<true>(GetParam().lanes, ragged_reals<double>(thread_count), plus{}, std::plus<>{});
}

TEST_P(Reduce, CarriesBetweenWords) {
  auto values = random_integers<std::uint64_t>();
  for (std::uint64_t& value : values) {
    value *= value;
  }
  check_folds(GetParam().lanes, values, plus{}, std::plus<>{});
}

TEST_P(Reduce, OrdersSignedAndUnsignedIntegers) {
  const auto lower = [](auto a, auto b) { return std::min(a, b); };
  const auto higher = [](auto a, auto b) { return std::max(a, b); };
  check_folds(GetParam().lanes, random_integers<std::int8_t>(), maximum{}, higher);
  check_folds(GetParam().lanes, random_integers<unsigned>(), minimum{}, lower);
}

TEST_P(Reduce, MinimumAndMaximumPassOverNaN) {
  auto values = ragged_reals<float>(thread_count);
  const float nan = std::numeric_limits<float>::quiet_NaN();
  values[0] = nan;
  values[31] = -nan;
  values[40] = -std::numeric_limits<float>::infinity();
  std::fill_n(&values[64], 64, nan);
  std::transform(&values[128], &values[192], &values[128], [](float x) { return -std::abs(x); });
  check_folds(GetParam().lanes, values, minimum{},
              [](float a, float b) { return std::fmin(a, b); });
  check_folds(GetParam().lanes, values, maximum{},
              [](float a, float b) { return std::fmax(a, b); });
}

TEST_P(Reduce, CombinesBits) {
  auto values = random_integers<unsigned>();
  check_folds(GetParam().lanes, values, bit_xor{}, std::bit_xor<>{});
  for (unsigned& value : values) {
    value = 1U << value % 32;  // Sparse, so that a whole wave leaves some bits clear.
  }
  check_folds(GetParam().lanes, values, bit_or{}, std::bit_or<>{});
  std::transform(values.begin(), values.end(), values.begin(), std::bit_not<>{});
  check_folds(GetParam().lanes, values, bit_and{}, std::bit_and<>{});
}

/// Notes an operand that is made of no lane's value.
struct watchful_compose {
  int* saw_stranger;

  __device__ affine operator()(affine first, affine second) const {
    if ((first.scale & second.scale & 1U) == 0) {
      *saw_stranger = 1;
    }
    return compose{}(first, second);
  }
};

TEST_P(Reduce, KeepsTheOrderOfOperandsAndInventsNone) {
  device_array<int> saw_stranger(std::vector<int>{0});
  const watchful_compose op{saw_stranger.data()};
  check_folds(GetParam().lanes, random_maps(thread_count), op, compose{});
  check_folds<true>(GetParam().lanes, random_maps(thread_count), op, compose{});
  EXPECT_EQ(saw_stranger.read()[0], 0);
}

struct multiply {
  __device__ unsigned operator()(unsigned a, unsigned b) const { return a * b; }
};

TEST_P(Reduce, TakesAnOperatorDeclaredCommutative) {
  auto values = random_integers<unsigned>();
  for (unsigned& value : values) {
    value |= 1U;
  }
  check_folds<true>(GetParam().lanes, values, commutative(multiply{}), std::multiplies<>{});
}

struct use_shorthands {
  struct result {
    float sum_of_squares, exclusive_real;
    int sum, min, max, inclusive, exclusive;
  };

  template <int Size, int Lanes>
  __device__ void operator()(wave<Lanes> self, float real, result& out) const {
    const auto integer = static_cast<int>(real);
    out = {self.template sum<Size>(real * real),      self.template exclusive_sum<Size>(real),
           self.template sum<Size>(integer),          self.template min<Size>(integer),
           self.template max<Size>(integer),          self.template inclusive_sum<Size>(integer),
           self.template exclusive_sum<Size>(integer)};
  }
};

// A square fused into the first addition would give sum_of_squares other bits.
TEST_P(Reduce, ShorthandsMatchAHostLoop) {
  const auto reals = ragged_reals<float>(thread_count);
  std::vector<float> squares(thread_count);
  std::transform(reals.begin(), reals.end(), reals.begin(), squares.begin(), std::multiplies<>{});
  const std::vector<int> integers(reals.begin(), reals.end());
  const auto check = [&](int size, int thread, const use_shorthands::result& seen) {
    const int lane = thread % size;
    const int first = thread - lane;
    const int* const group = &integers[first];
    EXPECT_EQ(seen.sum_of_squares, fold_pairwise(&squares[first], size, std::plus<>{}));
    EXPECT_EQ(seen.exclusive_real,
              lane == 0 ? 0 : scan_up_to(&reals[first], lane - 1, std::plus<>{}));
    EXPECT_EQ(seen.sum, std::accumulate(group, group + size, 0));
    EXPECT_EQ(seen.min, *std::min_element(group, group + size));
    EXPECT_EQ(seen.max, *std::max_element(group, group + size));
    EXPECT_EQ(seen.inclusive, std::accumulate(group, group + lane + 1, 0));
    EXPECT_EQ(seen.exclusive, std::accumulate(group, group + lane, 0));
  };
  check_each_thread(GetParam().lanes, use_shorthands{}, reals, check);
}

}  // namespace
}  // namespace warp::test
