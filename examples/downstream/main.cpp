#include <warp/buffer.h>
#include <warp/token_bitmask.h>

#include <cstdint>
#include <cstdio>
#include <numeric>
#include <vector>

#include "row_sums.h"

namespace {

/// Sums three rows, then masks the second sum.
warp::status run(std::vector<float>& result) {
  constexpr int rows = 3;
  constexpr int columns = 100;
  std::vector<float> values(std::size_t{rows} * columns);
  std::iota(values.begin(), values.end(), 0.0F);
  const std::vector<std::uint32_t> allowed = {0b101};

  warp::buffer<float> input;
  warp::buffer<float> sums;
  warp::buffer<std::uint32_t> mask;
  WARPSAFE_TRY(input.upload(values));
  WARPSAFE_TRY(sums.allocate(rows));
  WARPSAFE_TRY(mask.upload(allowed));

  WARPSAFE_TRY(row_sums(input.data(), rows, columns, sums.data(), nullptr));
  WARPSAFE_TRY(warp::apply_token_bitmask(warp::dtype::fp32, {sums.data(), 1, rows},
                                         {mask.data(), 1, 1}, {}, nullptr));
  return sums.download(result);
}

}  // namespace

int main() {
  std::vector<float> result;
  if (const warp::status status = run(result); !status.ok()) {
    std::fprintf(stderr, "%s\n", status.message());
    return 1;
  }
  std::printf("%g %g %g\n", result[0], result[1], result[2]);
}
