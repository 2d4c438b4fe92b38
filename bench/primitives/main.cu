// Checks each side's result, then prints its time as a multiple of the vendor's.
#include <warp/buffer.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <limits>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <tuple>
#include <vector>

#include "chain.h"

namespace bench {
namespace {

constexpr int timed_rounds = 20000;  // Enough that a launch's own cost is under 1%.
constexpr int repeats = 5;
constexpr int blocks_when_full = 8;

void must(const warp::status& result) {
  if (!result.ok()) {
    throw std::runtime_error(result.message());
  }
}

template <class Case>
class comparison {
  using T = typename Case::type;

 public:
  explicit comparison(const warp::device& device) : device_(device), values_(block_size) {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): every run has the same data.
    for (T& value : values_) {
      // Floats sum exactly in any order, and `compose` gets an odd scale and an offset.
      const std::uint64_t offset = std::is_unsigned_v<T> ? random() : 0;
      value = static_cast<T>(offset << 32 | random() % 1000 | 1);
    }
    must(inputs_.upload(values_));
    must(outputs_.allocate(device.compute_units * blocks_when_full * block_size));
  }

  void print() {
    const int size = Case::size(device_.lanes);
    check<ours>("warpsafe", 1);
    check<vendor_to_all>("the vendor", 1);
    if constexpr (Case::reduces) {
      check<vendor_to_first>("the vendor's first thread", size);
    }
    std::printf("%-16s", Case::name);
    for (const int blocks : {1, blocks_when_full}) {
      const double own = nanoseconds<ours>(blocks);
      std::printf(" | %7.1f %7.2f", own, own / nanoseconds<vendor_to_all>(blocks));
      if constexpr (Case::reduces) {
        std::printf(" %8.2f", own / nanoseconds<vendor_to_first>(blocks));
      } else {
        std::printf(" %8s", "");
      }
    }
    std::printf("\n");
  }

 private:
  template <class Side>
  void run(int blocks, int rounds) {
    const chain<Case, Side> body{inputs_.data(), outputs_.data(), rounds};
    must(warp::launch(body, warp::blocks(blocks), nullptr));
    must(warp::synchronize(nullptr));
  }

  [[nodiscard]] T expected(int thread) const {
    const int size = Case::size(device_.lanes);
    const T* const first = &values_[thread - thread % size];
    if (Case::is == kind::exclusive_sum) {
      return std::accumulate(first, &values_[thread], T{});
    }
    const int count = Case::reduces ? size : thread % size + 1;
    return std::accumulate(first + 1, first + count, *first, typename Case::op{});
  }

  template <class Side>
  void check(const char* side, int stride) {
    std::vector<T> results(outputs_.size());
    must(outputs_.upload(results));
    run<Side>(1, 1);
    must(outputs_.download(results));
    for (int thread = 0; thread < block_size; thread += stride) {
      if (results[thread] != expected(thread) + values_[thread]) {
        throw std::runtime_error(std::string(Case::name) + ": " + side +
                                 " differs from a host loop in thread " + std::to_string(thread));
      }
    }
  }

  /// The best time for one round, with this many blocks on each compute unit.
  template <class Side>
  double nanoseconds(int blocks) {
    double best = std::numeric_limits<double>::infinity();
    for (int repeat = 0; repeat < repeats; ++repeat) {
      const auto start = std::chrono::steady_clock::now();
      run<Side>(blocks * device_.compute_units, timed_rounds);
      const std::chrono::duration<double, std::nano> time =
          std::chrono::steady_clock::now() - start;
      best = std::min(best, time.count() / timed_rounds);
    }
    return best;
  }

  warp::device device_;
  std::vector<T> values_;
  warp::buffer<T> inputs_;
  warp::buffer<T> outputs_;
};

void compare_all() {
  warp::device device{};
  must(warp::current_device(device));
  std::printf("%s (%s): ns a call, and that time over %s's\n", device.name, device.architecture,
              vendor_name);
  std::printf("%-16s | %-24s | %d blocks a compute unit\n", "", "1 block a compute unit",
              blocks_when_full);
  const char* const columns = "     ns  to all to first";
  std::printf("%-16s | %s | %s\n", "case", columns, columns);
  std::apply([&](auto... each) { (comparison<decltype(each)>(device).print(), ...); }, cases{});
}

}  // namespace
}  // namespace bench

int main() {
  try {
    bench::compare_all();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
