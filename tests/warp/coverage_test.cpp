#include <gtest/gtest.h>
#include <warp/detail/coverage.h>

namespace warp::detail {
namespace {

bool runs(std::string_view target, std::string_view device) {
  return covers(target, target_code::machine, device);
}

bool runs_with_ptx(std::string_view target, std::string_view device) {
  return covers(target, target_code::machine_and_ptx, device);
}

TEST(Coverage, AmdCodeNeedsItsChipAndTheFeaturesThatItNames) {
  EXPECT_TRUE(runs("gfx942", "gfx942:sramecc+:xnack-"));
  EXPECT_TRUE(runs("gfx942:xnack-", "gfx942:sramecc+:xnack-"));
  EXPECT_TRUE(runs("gfx942:sramecc+:xnack-", "gfx942:sramecc+:xnack-"));
  EXPECT_FALSE(runs("gfx942:sramecc+:xnack+", "gfx942:sramecc+:xnack-"));
  EXPECT_FALSE(runs("gfx942", "gfx950:sramecc+:xnack-"));
  EXPECT_FALSE(runs("gfx1100", "gfx1101"));
  EXPECT_FALSE(runs("sim32", "sim64"));
}

TEST(Coverage, AGenericTargetTakesItsFamilyAlone) {
  EXPECT_TRUE(runs("gfx11-generic", "gfx1100"));
  EXPECT_TRUE(runs("gfx11-generic", "gfx1151"));
  EXPECT_FALSE(runs("gfx11-generic", "gfx1201"));
  EXPECT_TRUE(runs("gfx9-4-generic", "gfx942:sramecc+:xnack-"));
  EXPECT_TRUE(runs("gfx9-4-generic", "gfx950"));
  EXPECT_FALSE(runs("gfx9-4-generic:xnack+", "gfx942:xnack-"));
  EXPECT_FALSE(runs("gfx9-4-generic", "gfx90a"));
  EXPECT_TRUE(runs("gfx9-generic", "gfx906"));
  EXPECT_FALSE(runs("gfx9-generic", "gfx90a"));
  EXPECT_TRUE(runs("gfx10-3-generic", "gfx1036"));
  EXPECT_FALSE(runs("gfx10-3-generic", "gfx1010"));
  EXPECT_TRUE(runs("gfx12-generic", "gfx1201"));
  EXPECT_FALSE(runs("gfx12-generic", "gfx1250"));
}

TEST(Coverage, NvidiaMachineCodeStaysWithinItsMajorVersion) {
  EXPECT_TRUE(runs("sm_80", "sm_86"));
  EXPECT_FALSE(runs("sm_86", "sm_80"));
  EXPECT_FALSE(runs("sm_80", "sm_90"));
}

TEST(Coverage, PtxRunsOnLaterCardsUnlessItsSuffixForbids) {
  EXPECT_TRUE(runs_with_ptx("sm_80", "sm_120"));
  EXPECT_TRUE(covers("sm_86", target_code::ptx, "sm_90"));
  EXPECT_FALSE(runs_with_ptx("sm_90", "sm_89"));
  EXPECT_TRUE(runs_with_ptx("sm_90a", "sm_90"));
  EXPECT_FALSE(runs_with_ptx("sm_90a", "sm_100"));
  EXPECT_TRUE(runs_with_ptx("sm_100f", "sm_103"));
  EXPECT_FALSE(runs_with_ptx("sm_100f", "sm_120"));
}

TEST(Coverage, ALaterCardDoesNotMeasureAnEarlierTarget) {
  EXPECT_FALSE(is_instance("sm_80", "sm_86"));
  EXPECT_TRUE(is_instance("sm_90a", "sm_90"));
}

}  // namespace
}  // namespace warp::detail
