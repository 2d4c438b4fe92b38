#include <warp/launch.h>

#include <cstdint>
#include <type_traits>

#include "support/device_test.h"
#include "support/random.h"

namespace warp::test {
namespace {

static_assert(!std::is_convertible_v<lane_mask<64>, std::uint64_t>);
static_assert(!std::is_constructible_v<lane_mask<64>, unsigned>);
static_assert(!std::is_constructible_v<lane_mask<32>, lane_mask<64>>);
static_assert(!std::is_default_constructible_v<wave<32>>);

TEST(LaneMask, HoldsLanesAbove31) {
  using mask = lane_mask<64>;
  EXPECT_EQ(std::uint64_t{mask::only(63)}, std::uint64_t{1} << 63);
  EXPECT_EQ(mask::below(40).count(), 40);
  EXPECT_EQ(mask::below(64), mask::all());
  EXPECT_TRUE(mask::below(0).empty());
  EXPECT_TRUE((mask::only(1) | mask::only(33)).contains(33));
  EXPECT_FALSE((~mask::only(33) & mask::all()).contains(33));
}

TEST(LaneMask, HasNoLanesBeyondTheWave) {
  EXPECT_EQ(std::uint64_t{~lane_mask<32>()}, 0xffffffffU);
  EXPECT_EQ(lane_mask<32>::below(32).count(), 32);
}

struct odd_sized {
  std::uint16_t parts[5];
};

struct lane_report {
  std::int64_t wave_index;
  std::uint64_t odd_lanes;
  int lanes, lane, odd_count, reversed, sum, sum_of_8;
  bool any_last, any_none, all_but_last, all_of_them;
  odd_sized from_partner;
};

struct report_primitives {
  const int* values;
  lane_report* reports;

  static constexpr int block_threads(int lanes) { return 3 * lanes; }

  template <int Lanes>
  __device__ void operator()(wave<Lanes> self) const {
    const std::int64_t thread = self.index_in_grid() * Lanes + self.lane();
    const int value = values[thread];
    const bool is_last = self.lane() == Lanes - 1;
    const lane_mask<Lanes> odd = self.ballot(value % 2 != 0);
    const auto low = static_cast<std::uint16_t>(value);
    reports[thread] = {self.index_in_grid(),
                       std::uint64_t{odd},
                       Lanes,
                       self.lane(),
                       odd.count(),
                       self.shuffle(value, Lanes - 1 - self.lane()),
                       self.sum(value),
                       self.template sum<8>(value),
                       self.any(is_last),
                       self.any(false),
                       self.all(!is_last),
                       self.all(true),
                       self.shuffle_xor(odd_sized{{low, 1, 2, 3, low}}, Lanes / 2)};
  }
};

WARPSAFE_DEVICE_SUITE(Wave);

TEST_P(Wave, PrimitivesMatchAHostLoop) {
  constexpr int wave_count = 6;
  const int lanes = GetParam().lanes;
  const int thread_count = wave_count * lanes;
  const auto narrow = random_source(1).integers<std::uint16_t>(thread_count);
  const std::vector<int> values(narrow.begin(), narrow.end());
  device_array<int> input(values);
  device_array<lane_report> output{std::vector<lane_report>(thread_count)};
  must(launch(report_primitives{input.data(), output.data()}, waves(wave_count), nullptr));

  const std::vector<lane_report> reports = output.read();
  for (int thread = 0; thread < thread_count; ++thread) {
    SCOPED_TRACE("thread " + std::to_string(thread));
    const int lane = thread % lanes;
    const int* const own_wave = &values[thread - lane];
    lane_report expected{};
    for (int other = 0; other < lanes; ++other) {
      expected.odd_lanes |= static_cast<std::uint64_t>(own_wave[other] % 2) << other;
      expected.odd_count += own_wave[other] % 2;
      expected.sum += own_wave[other];
      expected.sum_of_8 += other / 8 == lane / 8 ? own_wave[other] : 0;
    }
    const lane_report& seen = reports[thread];
    ASSERT_EQ(seen.lanes, lanes);
    ASSERT_EQ(seen.lane, lane);
    ASSERT_EQ(seen.wave_index, thread / lanes);
    ASSERT_EQ(seen.odd_lanes, expected.odd_lanes);
    ASSERT_EQ(seen.odd_count, expected.odd_count);
    ASSERT_EQ(seen.reversed, own_wave[lanes - 1 - lane]);
    ASSERT_EQ(seen.sum, expected.sum);
    ASSERT_EQ(seen.sum_of_8, expected.sum_of_8);
    ASSERT_TRUE(seen.any_last && !seen.any_none && !seen.all_but_last && seen.all_of_them);
    ASSERT_EQ(seen.from_partner.parts[0], own_wave[lane ^ lanes / 2]);
    ASSERT_EQ(seen.from_partner.parts[4], own_wave[lane ^ lanes / 2]);
  }
}

}  // namespace
}  // namespace warp::test
