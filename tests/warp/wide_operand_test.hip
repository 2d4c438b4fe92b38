// Operators in which one word from another lane feeds a 64-bit instruction. See dpp::unfolded.
#include <warp/launch.h>

#include <cstdint>
#include <numeric>
#include <vector>

#include "support/each_thread.h"
#include "support/folds.h"

namespace warp::test {
namespace {

WARPSAFE_SUITE(WideOperand, device_test);

struct bit_string {
  std::uint64_t bits;
  std::uint32_t length;
};

struct concatenate {
  __device__ bit_string operator()(bit_string first, bit_string second) const {
    return {first.bits | second.bits << first.length, first.length + second.length};
  }
};

struct shift_and_multiply {
  struct result {
    std::uint64_t low_bits;
    affine composed;
  };

  template <int Size, int Lanes>
  __device__ void operator()(wave<Lanes> self, affine map, result& out) const {
    if constexpr (Size == Lanes) {
      // A length that the compiler cannot work out: scales are odd.
      const bit_string low_bit{map.offset & 1U, map.scale & 1U};
      out = {self.reduce(low_bit, concatenate{}).bits, self.reduce(map, compose{})};
    }
  }
};

TEST_P(WideOperand, ShiftsAndMultipliesByAnotherLanesWord) {
  const int lanes = GetParam().lanes;
  const auto maps = random_maps(thread_count);
  const auto check = [&](int size, int thread, const shift_and_multiply::result& seen) {
    if (size != lanes) {
      return;
    }
    const affine* const first = &maps[thread - thread % lanes];
    std::uint64_t low_bits = 0;
    for (int lane = 0; lane < lanes; ++lane) {
      low_bits |= std::uint64_t{first[lane].offset & 1U} << lane;
    }
    EXPECT_EQ(seen.low_bits, low_bits);
    EXPECT_EQ(seen.composed, std::accumulate(first + 1, first + lanes, *first, compose{}));
  };
  check_each_thread(lanes, shift_and_multiply{}, maps, check);
}

}  // namespace
}  // namespace warp::test
