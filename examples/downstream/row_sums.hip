#include <warp/launch.h>

#include "row_sums.h"

namespace {

struct sum_rows {
  const float* values;
  int rows;
  int columns;
  float* sums;

  static constexpr int block_threads(int lanes) { return 4 * lanes; }

  template <int Lanes>
  __device__ void operator()(warp::wave<Lanes> wave) const {
    const auto row = wave.index_in_grid();
    if (row >= rows) {
      return;
    }
    float sum = 0;
    for (int column = wave.lane(); column < columns; column += Lanes) {
      sum += values[row * columns + column];
    }
    sum = wave.sum(sum);
    if (wave.lane() == 0) {
      sums[row] = sum;
    }
  }
};

}  // namespace

warp::status row_sums(const float* values, int rows, int columns, float* sums,
                      warp::stream_t stream) {
  return warp::launch(sum_rows{values, rows, columns, sums}, warp::waves(rows), stream);
}
