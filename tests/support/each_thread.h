#pragma once

#include <warp/launch.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "support/device_test.h"

namespace warp::test {

/// A multiple of the block at either width, and more than one block.
constexpr int thread_count = 256;

/// The group sizes 1, 2, 4, ... up to the widest wave.
constexpr int size_count = 7;

/// Whether a group stays away from the collectives that its neighbours call.
WARPSAFE_DETAIL_HOST_DEVICE inline bool sits_out(std::int64_t group) {
  return static_cast<unsigned>(group) % 3 == 2;
}

template <class Call, class Input, class Result>
struct each_thread_body {
  Call call;
  const Input* inputs;
  Result* results;

  static constexpr int block_threads(int lanes) { return 2 * lanes; }

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self) const {
    const std::int64_t thread = self.index_in_grid() * Lanes + self.lane();
    at_sizes_from<0>(self, inputs[thread], results + thread);
  }

  template <int Log, int Lanes>
  __device__ void at_sizes_from(wave<Lanes> self, const Input& input, Result* result) const {
    call.template operator()<1 << Log>(self, input, result[Log * thread_count]);
    if constexpr ((1 << Log) < Lanes) {
      at_sizes_from<Log + 1>(self, input, result);
    }
  }
};

/// Calls check(size, thread, index of the result) until one fails.
inline void for_each_result(int lanes, const std::function<void(int, int, int)>& check) {
  for (int log = 0; 1 << log <= lanes; ++log) {
    for (int thread = 0; thread < thread_count && !::testing::Test::HasFailure(); ++thread) {
      SCOPED_TRACE(::testing::Message() << "size " << (1 << log) << ", thread " << thread);
      check(1 << log, thread, log * thread_count + thread);
    }
  }
}

/// Runs call.operator()<Size>(wave, input, result) in each thread for every group size.
template <class Result, class Call, class Input>
std::vector<Result> run_each_thread(Call call, const std::vector<Input>& values) {
  device_array<Input> inputs(values);
  device_array<Result> outputs{std::vector<Result>(size_count * thread_count)};
  const each_thread_body<Call, Input, Result> body{call, inputs.data(), outputs.data()};
  must(launch(body, threads(thread_count), nullptr));
  return outputs.read();
}

/// Runs `call`, then check(size, thread, result) on the host.
template <class Call, class Input, class Check>
void check_each_thread(int lanes, Call call, const std::vector<Input>& values, Check check) {
  const auto results = run_each_thread<typename Call::result>(call, values);
  for_each_result(lanes,
                  [&](int size, int thread, int index) { check(size, thread, results[index]); });
}

}  // namespace warp::test
