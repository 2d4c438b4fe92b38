// What is compared. count-instructions reads a case's name from its kernels' symbols.
#pragma once

#include <warp/operators.h>

#include <cstdint>
#include <tuple>

namespace bench {

constexpr int block_size = 256;
constexpr int whole_wave = 0;

enum class kind : std::uint8_t { reduce, inclusive_scan, exclusive_sum, block_reduce };

template <kind Kind, class T, class Op = warp::plus, int Size = whole_wave>
struct fold {
  static constexpr kind is = Kind;
  static constexpr bool reduces = Kind == kind::reduce || Kind == kind::block_reduce;
  using type = T;
  using op = Op;

  /// How many threads' values are combined.
  WARPSAFE_DETAIL_HOST_DEVICE static constexpr int size(int lanes) {
    if (Kind == kind::block_reduce) {
      return block_size;
    }
    return Size == whole_wave ? lanes : Size;
  }
};

/// Composes two maps x -> scale * x + offset. It does not commute, and neither library
/// has a fast path for it.
struct compose {
  struct map {
    std::uint32_t scale, offset;
  };

  WARPSAFE_DETAIL_HOST_DEVICE std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const {
    const auto first = warp::detail::bit_cast<map>(a);
    const auto second = warp::detail::bit_cast<map>(b);
    return warp::detail::bit_cast<std::uint64_t>(
        map{first.scale * second.scale, first.offset * second.scale + second.offset});
  }
};

#define BENCH_CASE(label, ...)                  \
  struct label : fold<__VA_ARGS__> {            \
    static constexpr const char* name = #label; \
  }

BENCH_CASE(sum_int, kind::reduce, int);
BENCH_CASE(sum_int64, kind::reduce, long long);
BENCH_CASE(sum_float, kind::reduce, float);
BENCH_CASE(sum_double, kind::reduce, double);
BENCH_CASE(max_int, kind::reduce, int, warp::maximum);
BENCH_CASE(max_float, kind::reduce, float, warp::maximum);
BENCH_CASE(sum_int_by_16, kind::reduce, int, warp::plus, 16);
BENCH_CASE(sum_int_by_8, kind::reduce, int, warp::plus, 8);
BENCH_CASE(sum_float_by_8, kind::reduce, float, warp::plus, 8);
BENCH_CASE(reduce_custom, kind::reduce, std::uint64_t, compose);
BENCH_CASE(scan_int, kind::inclusive_scan, int);
BENCH_CASE(scan_int64, kind::inclusive_scan, long long);
BENCH_CASE(scan_float, kind::inclusive_scan, float);
BENCH_CASE(scan_double, kind::inclusive_scan, double);
BENCH_CASE(scan_max_float, kind::inclusive_scan, float, warp::maximum);
BENCH_CASE(scan_float_by_8, kind::inclusive_scan, float, warp::plus, 8);
BENCH_CASE(scan_custom, kind::inclusive_scan, std::uint64_t, compose);
BENCH_CASE(exclusive_int, kind::exclusive_sum, int);
BENCH_CASE(exclusive_float, kind::exclusive_sum, float);
BENCH_CASE(block_sum_int, kind::block_reduce, int);
BENCH_CASE(block_sum_float, kind::block_reduce, float);

using cases =
    std::tuple<sum_int, sum_int64, sum_float, sum_double, max_int, max_float, sum_int_by_16,
               sum_int_by_8, sum_float_by_8, reduce_custom, scan_int, scan_int64, scan_float,
               scan_double, scan_max_float, scan_float_by_8, scan_custom, exclusive_int,
               exclusive_float, block_sum_int, block_sum_float>;

}  // namespace bench
