#include <gmock/gmock.h>

#include "rig.h"

namespace warp::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// The second gfx942 has the other behaviour of 16-bit loads.
constexpr std::array chips{"gfx90a",  "gfx942",  "gfx942:sramecc-", "gfx950",
                           "gfx1030", "gfx1100", "gfx1150",         "gfx1201"};

class Instructions : public ::testing::TestWithParam<const char*> {};

TEST_P(Instructions, AgreeWithHostArithmetic) {
  for (const std::string& failure : rig(GetParam(), all_cases()).run()) {
    ADD_FAILURE() << failure;
  }
}

INSTANTIATE_TEST_SUITE_P(, Instructions, ::testing::ValuesIn(chips), [](const auto& chip) {
  std::string name = chip.param;
  std::erase_if(name, [](char letter) { return letter == ':' || letter == '-'; });
  return name;
});

TEST(InstructionCases, EachRunsOnSomeChipAndEachOperationHasOne) {
  std::set<const instruction_case*> accepted;
  std::set<std::string> used;
  std::set<std::string> defined;
  for (const char* chip : chips) {
    const rig loaded(chip, all_cases());
    accepted.merge(loaded.accepted());
    used.merge(loaded.operations_used());
    const std::vector<std::string> operations = loaded.operations_defined();
    defined.insert(operations.begin(), operations.end());
  }
  for (const instruction_case& entry : all_cases()) {
    EXPECT_TRUE(accepted.contains(&entry)) << "no assembler takes " << entry.text;
  }
  for (const std::string& name : defined) {
    EXPECT_TRUE(used.contains(name)) << "no case for " << name;
  }
}

std::vector<std::string> failures_of(
    const std::string& text, const std::function<void(state&)>& expect = [](state&) {}) {
  const std::vector<instruction_case> cases{
      {.text = text, .expect = [=](state& s, const state&) { expect(s); }}};
  return rig("gfx942", cases).run();
}

TEST(InstructionCases, AWrongExpectationFails) {
  EXPECT_THAT(failures_of("v_mov_b32 v5, 1"), ElementsAre(HasSubstr("v5[0]: expected")));
  EXPECT_THAT(failures_of("s_nop 0", [](state& s) { ++s.shared[9]; }),
              ElementsAre(HasSubstr("shared[9]")));
}

TEST(NotModelled, StopsWithTheInstructionAndTheReason) {
  for (const auto& [text, reason] : std::initializer_list<std::pair<const char*, const char*>>{
           {"v_cubeid_f32 v0, v1, v2, v3", "the operation"},
           {"v_smfmac_f32_16x16x32_f16 v[0:3], v[4:5], v[8:11], v12", "the operation"},
           {"v_addc_co_u32_e64 v0, vcc, v1, v2, vcc clamp", "its clamp"},
           {"s_mov_b32 s0, src_vccz", "its src_vccz"},
           {"s_getreg_b32 s0, hwreg(HW_REG_TRAPSTS)", "hardware register 3"},
           {"v_add_f32_e64 v0, v1, v2 mul:2", "an output multiplier"}}) {
    EXPECT_THAT(failures_of(text), ElementsAre(AllOf(HasSubstr(concat("does not model ", reason)),
                                                     HasSubstr(concat("found:    ", text)))));
  }
  EXPECT_THAT(failures_of(".long 0xffffffff"), ElementsAre(HasSubstr("an encoding that")));
  EXPECT_THAT(failures_of("s_setreg_imm32_b32 hwreg(HW_REG_MODE, 23, 1), 1; v_add_f16 v0, v1, v2"),
              ElementsAre(HasSubstr("the mode that saturates")));
}

}  // namespace
}  // namespace warp::test
