// workloads trivial | gemv | loop BLOCKS
// Launches its kernel several times, and prints how often and the shortest time in seconds.
#include <hip/hip_runtime.h>
#include <warp/buffer.h>
#include <warp/device.h>
#include <warp/gemv_4bit.h>
#include <warp/quantize_4bit.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

namespace {

__global__ void mix(unsigned* results, int rounds) {
  unsigned bits = blockIdx.x * blockDim.x + threadIdx.x;
  float sum = 0;
  for (int round = 0; round < rounds; ++round) {
    bits = (bits ^ bits >> 7) * 2654435761U + round;
    sum = sum * 0.5F + static_cast<float>(bits & 255);
  }
  results[threadIdx.x] = bits + static_cast<unsigned>(sum);
}

template <class Launch>
warp::status time_launches(int launches, Launch launch) {
  std::vector<double> seconds;
  for (int count = 0; count < launches; ++count) {
    const auto start = std::chrono::steady_clock::now();
    WARPSAFE_TRY(launch());
    WARPSAFE_TRY(warp::synchronize(nullptr));
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::printf("%d %f\n", launches, *std::min_element(seconds.begin(), seconds.end()));
  return {};
}

warp::status run_loop(int launches, int blocks, int rounds) {
  warp::buffer<unsigned> results;
  WARPSAFE_TRY(results.allocate(256));
  return time_launches(launches, [&] {
    hipLaunchKernelGGL(mix, blocks, 256, 0, nullptr, results.data(), rounds);
    return warp::to_status(hipGetLastError(), "launching a kernel");
  });
}

warp::status run_gemv() {
  constexpr std::int64_t side = 4096;
  std::minstd_rand engine(1);
  std::vector<float> dense(side * side);
  std::generate(dense.begin(), dense.end(),
                [&] { return static_cast<float>(engine() % 1000) / 500 - 1; });
  warp::quantize_options options;
  options.nested = true;
  warp::owned_weights_4bit on_host;
  warp::owned_weights_4bit weights;
  warp::buffer<warp::bf16> x;
  warp::buffer<warp::bf16> y;
  WARPSAFE_TRY(warp::quantize_4bit({dense.data(), side, side}, options, on_host));
  WARPSAFE_TRY(warp::upload_4bit(on_host.view(), weights));
  const std::vector<warp::bf16> input(dense.begin(), dense.begin() + side);
  WARPSAFE_TRY(x.upload(input));
  WARPSAFE_TRY(y.allocate(side));
  return time_launches(5, [&] {
    return warp::gemv_4bit(warp::dtype::bf16, {x.data(), 1, side}, weights.view(), {},
                           {y.data(), 1, side}, nullptr);
  });
}

warp::status run(const std::vector<std::string>& words) {
  if (words.size() == 2 && words[0] == "loop") {
    return run_loop(5, std::stoi(words[1]), 64);
  }
  return words == std::vector<std::string>{"gemv"} ? run_gemv() : run_loop(1, 1, 0);
}

}  // namespace

int main(int count, char** words) {
  const warp::status result = run({words + 1, words + count});
  std::fputs(result.ok() ? "" : result.message(), stderr);
  return result.ok() ? 0 : 1;
}
