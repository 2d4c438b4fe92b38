#include <gtest/gtest.h>
#include <warp/lane_mask.h>

#include <cstdint>
#include <type_traits>
#include <vector>

namespace warp::test {
namespace {

static_assert(!std::is_convertible_v<lane_mask<64>, std::uint64_t>);
static_assert(!std::is_constructible_v<lane_mask<64>, unsigned>);
static_assert(!std::is_constructible_v<lane_mask<32>, lane_mask<64>>);

using wide_mask = lane_mask<64>;

TEST(LaneMask, HoldsLanesAbove31) {
  EXPECT_EQ(std::uint64_t{wide_mask::only(63)}, std::uint64_t{1} << 63);
  EXPECT_EQ(wide_mask::below(40).count(), 40);
  EXPECT_EQ(wide_mask::below(64), wide_mask::all());
  EXPECT_TRUE(wide_mask::below(0).empty());
  EXPECT_EQ(wide_mask::above(62), wide_mask::only(63));
  EXPECT_TRUE(wide_mask::above(63).empty());
  EXPECT_TRUE((wide_mask::only(1) | wide_mask::only(33)).contains(33));
  EXPECT_FALSE((~wide_mask::only(33) & wide_mask::all()).contains(33));
}

TEST(LaneMask, HasNoLanesBeyondItsWidth) {
  EXPECT_EQ(std::uint64_t{~lane_mask<32>()}, 0xffffffffU);
  EXPECT_EQ(lane_mask<32>::below(32).count(), 32);
  EXPECT_EQ(std::uint8_t{lane_mask<4>::above(0)}, 0b1110);
  EXPECT_EQ(lane_mask<8>::from_bits(0xf03U), lane_mask<8>::below(2));
}

TEST(LaneMask, CombinesInPlace) {
  wide_mask lanes = wide_mask::below(34);
  lanes &= wide_mask::above(31);
  lanes |= wide_mask::only(0);
  lanes ^= wide_mask::only(32) | wide_mask::only(63);
  EXPECT_EQ(std::uint64_t{lanes}, 0x8000000200000001U);
}

TEST(LaneMask, ListsItsLanesInOrder) {
  const wide_mask lanes = wide_mask::from_bits(std::uint64_t{0x8000000100000020});
  std::vector<int> listed;
  for (const int lane : lanes) {
    listed.push_back(lane);
  }
  EXPECT_EQ(listed, (std::vector<int>{5, 32, 63}));
  EXPECT_EQ(lanes.first(), 5);
  EXPECT_EQ(lanes.last(), 63);
  EXPECT_EQ(wide_mask().first(), -1);
  EXPECT_EQ(wide_mask().last(), -1);
}

}  // namespace
}  // namespace warp::test
