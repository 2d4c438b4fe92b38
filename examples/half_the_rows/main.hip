// Each wave takes one row. If the launcher counts waves of 32 and the kernel counts waves of 64,
// half the rows are never written, and nothing warns.
#include <warp/buffer.h>
#include <warp/launch.h>

#include <algorithm>
#include <cstdio>
#include <vector>

#include "../each_device.h"
#include "guesses.h"

namespace {

constexpr int rows = 64;
constexpr int block = 128;

__global__ void rows_by_true_width(int* done) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread % warpSize == 0 && thread / warpSize < rows) {
    done[thread / warpSize] = 1;
  }
}

__global__ void rows_by_guess(int* done) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  if (thread % WIDTH_ALWAYS_64 == 0 && thread / WIDTH_ALWAYS_64 < rows) {
    done[thread / WIDTH_ALWAYS_64] = 1;
  }
}

warp::status launch_unchecked(void (*kernel)(int*), int assumed_lanes, int* done) {
  const int grid = rows * assumed_lanes / block;
#ifdef WARPSAFE_BACKEND_CUDA
  kernel<<<grid, block>>>(done);
#else
  hipLaunchKernelGGL(kernel, grid, block, 0, nullptr, done);
#endif
  return warp::to_status(WARPSAFE_GPU(GetLastError)(), "launching a kernel");
}

/// The repair: neither side names a width.
struct rows_by_wave {
  int* done;

  static constexpr int block_threads(int /*lanes*/) { return block; }

  template <int Lanes>
  __device__ void operator()(warp::wave<Lanes> wave) const {
    if (wave.lane() == 0 && wave.index_in_grid() < rows) {
      done[wave.index_in_grid()] = 1;
    }
  }
};

template <class Launch>
warp::status count_missed(const char* title, Launch launch, int& missed) {
  std::vector<int> done(rows);
  warp::buffer<int> device_done;
  WARPSAFE_TRY(device_done.upload(done));
  WARPSAFE_TRY(launch(device_done.data()));
  WARPSAFE_TRY(device_done.download(done));
  missed = static_cast<int>(std::count(done.begin(), done.end(), 0));
  std::printf("  %-30s %2d of %d rows wrong\n", title, missed, rows);
  return {};
}

warp::status show(const warp::device& device) {
  std::printf("device %d: %s (%s, %d lanes)\n", device.ordinal, device.name, device.architecture,
              device.lanes);
  int by_launcher = 0;
  int by_kernel = 0;
  int repaired = 0;
  WARPSAFE_TRY(count_missed(
      "the launcher reads __GFX9__",
      [](int* done) { return launch_unchecked(rows_by_true_width, WIDTH_FROM_GFX9, done); },
      by_launcher));
  WARPSAFE_TRY(count_missed(
      "the kernel assumes 64",
      [&](int* done) { return launch_unchecked(rows_by_guess, device.lanes, done); }, by_kernel));
  WARPSAFE_TRY(count_missed(
      "warp::launch",
      [](int* done) { return warp::launch(rows_by_wave{done}, warp::waves(rows), nullptr); },
      repaired));
  if (by_launcher + by_kernel == rows / 2 && repaired == 0) {
    return {};
  }
  return warp::status::failure(warp::status_code::runtime_error,
                               "expected one guess to miss half the rows and warp::launch none");
}

}  // namespace

int main() { return on_each_device(show); }
