// Indices, votes and shuffles, of whole waves and of groups whose neighbours are elsewhere.
#include <warp/launch.h>

#include <cstdint>
#include <type_traits>
#include <vector>

#include "support/each_thread.h"
#include "support/random.h"

namespace warp::test {
namespace {

static_assert(!std::is_default_constructible_v<wave<32>>);
static_assert(!std::is_default_constructible_v<group<8, 32>>);

WARPSAFE_SUITE(Wave, device_test);

struct read_indices {
  struct result {
    std::int64_t in_grid, count_in_grid;
    int wave_lanes, lanes, lane, in_wave, in_block, count_in_block;
  };

  template <int Size, int Lanes>
  __device__ void operator()(wave<Lanes> whole, int /*value*/, result& out) const {
    const auto self = split<Size>(whole);
    out = {self.index_in_grid(),  self.count_in_grid(), wave<Lanes>::lanes,
           decltype(self)::lanes, self.lane(),          self.index_in_wave(),
           self.index_in_block(), self.count_in_block()};
  }
};

TEST_P(Wave, GroupsNumberTheThreads) {
  const int lanes = GetParam().lanes;
  const auto check = [&](int size, int thread, const read_indices::result& seen) {
    EXPECT_EQ(seen.wave_lanes, lanes);
    EXPECT_EQ(seen.lanes, size);
    EXPECT_EQ(seen.lane, thread % size);
    EXPECT_EQ(seen.in_wave, thread % lanes / size);
    EXPECT_EQ(seen.in_block, thread % (2 * lanes) / size);
    EXPECT_EQ(seen.count_in_block, 2 * lanes / size);
    EXPECT_EQ(seen.in_grid, thread / size);
    EXPECT_EQ(seen.count_in_grid, thread_count / size);
  };
  check_each_thread(lanes, read_indices{}, std::vector<int>(thread_count), check);
}

struct vote {
  struct result {
    std::uint64_t odd, matching, matching_plainly;
    int first_odd, last_odd;
    compaction kept;
    bool any_last, any_none, all_but_last, all_of_them;
  };

  template <int Size, int Lanes>
  __device__ void operator()(wave<Lanes> whole, std::uint64_t value, result& out) const {
    const auto self = split<Size>(whole);
    if (sits_out(self.index_in_grid())) {
      return;
    }
    const bool is_last = self.lane() == Size - 1;
    const lane_mask<Size> odd = self.ballot(value % 2 != 0);
    out.odd = std::uint64_t{odd};
    out.first_odd = odd.first();
    out.last_odd = odd.last();
    out.matching = std::uint64_t{self.match(value)};
    out.matching_plainly =
        std::uint64_t{detail::plain_collectives<Size, Size, Lanes>::match(value)};
    out.kept = self.compact(value % 2 != 0);
    out.any_last = self.any(is_last);
    out.any_none = self.any(false);
    out.all_but_last = self.all(!is_last);
    out.all_of_them = self.all(true);
  }
};

TEST_P(Wave, VotesMatchAHostLoop) {
  auto values = random_source(1).integers<std::uint64_t>(thread_count);
  for (std::uint64_t& value : values) {
    value = (value & 3) | (value & 12) << 40;  // Few values, which differ in either word.
  }
  const auto check = [&](int size, int thread, const vote::result& seen) {
    if (sits_out(thread / size)) {
      return;
    }
    const int lane = thread % size;
    vote::result expected{};
    expected.first_odd = expected.last_odd = -1;
    for (int other = 0; other < size; ++other) {
      const std::uint64_t value = values[thread - lane + other];
      expected.matching |= std::uint64_t{value == values[thread] ? 1U : 0U} << other;
      if (value % 2 != 0) {
        expected.odd |= std::uint64_t{1} << other;
        expected.first_odd = expected.kept.count++ == 0 ? other : expected.first_odd;
        expected.last_odd = other;
        expected.kept.index += other < lane ? 1 : 0;
      }
    }
    EXPECT_EQ(seen.odd, expected.odd);
    EXPECT_EQ(seen.first_odd, expected.first_odd);
    EXPECT_EQ(seen.last_odd, expected.last_odd);
    EXPECT_EQ(seen.matching, expected.matching);
    EXPECT_EQ(seen.matching_plainly, expected.matching);
    EXPECT_EQ(seen.kept.index, expected.kept.index);
    EXPECT_EQ(seen.kept.count, expected.kept.count);
    EXPECT_TRUE(seen.any_last && !seen.any_none && !seen.all_but_last && seen.all_of_them);
  };
  check_each_thread(GetParam().lanes, vote{}, values, check);
}

/// Ends inside a word, and has no default constructor.
struct odd_sized {
  std::uint16_t parts[5];  // NOLINT(modernize-use-default-member-init): they depend on `value`.

  __device__ explicit odd_sized(std::uint16_t value) : parts{value, 1, 2, 3, value} {}
  [[nodiscard]] __device__ int value() const { return parts[0] == parts[4] ? parts[4] : -1; }
};

struct exchange {
  struct result {
    int reversed, flipped, from_below, from_above, broadcast;
  };

  template <int Size, int Lanes>
  __device__ void operator()(wave<Lanes> whole, std::uint16_t value, result& out) const {
    const auto self = split<Size>(whole);
    if (sits_out(self.index_in_grid())) {
      return;
    }
    const odd_sized own(value);
    const int distance = (self.index_in_block() * 16 + 3) % Size;
    out.reversed = self.shuffle(value, Size - 1 - self.lane());
    out.flipped = self.shuffle_xor(own, Size / 2).value();
    out.from_below = self.shuffle_up(value, distance);
    out.from_above = self.shuffle_down(value, distance);
    out.broadcast = self.broadcast(own, Size - 1 - distance).value();
  }
};

TEST_P(Wave, ShufflesMatchAHostLoop) {
  const int lanes = GetParam().lanes;
  const auto values = random_source(2).integers<std::uint16_t>(thread_count);
  const auto check = [&](int size, int thread, const exchange::result& seen) {
    if (sits_out(thread / size)) {
      return;
    }
    const int lane = thread % size;
    const int distance = (thread % (2 * lanes) / size * 16 + 3) % size;
    const std::uint16_t* const group = &values[thread - lane];
    EXPECT_EQ(seen.reversed, group[size - 1 - lane]);
    EXPECT_EQ(seen.flipped, group[lane ^ size / 2]);
    EXPECT_EQ(seen.from_below, group[lane >= distance ? lane - distance : lane]);
    EXPECT_EQ(seen.from_above, group[lane + distance < size ? lane + distance : lane]);
    EXPECT_EQ(seen.broadcast, group[size - 1 - distance]);
  };
  check_each_thread(lanes, exchange{}, values, check);
}

}  // namespace
}  // namespace warp::test
