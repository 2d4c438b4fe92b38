#include "rig.h"

namespace warp::test {
namespace {

enum class inactive : u8 { gives_zero, is_read, keeps_result };

void gathers(const std::string& text, inactive rule,
             const std::function<u32(const state&, u32)>& source) {
  add(text, [=](state& s) {
    s.each_active([&](int l) {
      const int from = static_cast<int>(source(s, l));
      const u32 otherwise = rule == inactive::gives_zero ? 0 : s.v[0][l];
      s.v[0][l] = s.is_active(from) || rule == inactive::is_read ? s.v[2][from] : otherwise;
    });
  });
}

void single_lanes() {
  add("v_readfirstlane_b32 s0, v2", [](state& s) { s.s[0] = s.v[2][std::countr_zero(s.exec)]; });
  add(
      "v_readfirstlane_b32 s0, v2", [](state& s) { s.s[0] = s.v[2][0]; },
      [](state& s, noise&) { s.exec = 0; });
  add("v_readlane_b32 s0, v2, s20", [](state& s) { s.s[0] = s.v[2][s.s[20] % s.lanes]; });
  add("v_writelane_b32 v0, s20, 37", [](state& s) { s.v[0][37 % s.lanes] = s.s[20]; });
  for (const int first : {0, 32}) {
    add(concat("v_mbcnt_", first == 0 ? "lo" : "hi", "_u32_b32 v0, v2, v4"), [=](state& s) {
      s.each_active([&](int l) {
        s.v[0][l] = s.v[4][l];
        for (int other = first; other < std::min(l, first + 32); ++other) {
          s.v[0][l] += bit_field(s.v[2][l], other - first, 1);
        }
      });
    });
  }
}

void permutes() {
  const auto addressed = [](const state& s, u32 l) { return (s.v[4][l] + 8) / 4 % s.lanes; };
  gathers("ds_bpermute_b32 v0, v4, v2 offset:8", inactive::gives_zero, addressed);
  gathers("ds_bpermute_fi_b32 v0, v4, v2 offset:8", inactive::is_read, addressed);
  add("ds_permute_b32 v0, v4, v2 offset:8", [=](state& s) {
    s.each_active([&](int to) {
      s.v[0][to] = 0;
      s.each_active([&](int from) {
        s.v[0][to] = addressed(s, from) == static_cast<u32>(to) ? s.v[2][from] : s.v[0][to];
      });
    });
  });
  const std::string swizzle = "ds_swizzle_b32 v0, v2 offset:";
  gathers(swizzle + "swizzle(QUAD_PERM,2,0,3,3)", inactive::gives_zero,
          [](const state&, u32 l) { return l / 4 * 4 + std::array{2, 0, 3, 3}.at(l % 4); });
  gathers(swizzle + "swizzle(SWAP,16)", inactive::gives_zero,
          [](const state&, u32 l) { return l ^ 16; });
  gathers(swizzle + "swizzle(BROADCAST,8,5)", inactive::gives_zero,
          [](const state&, u32 l) { return l / 8 * 8 + 5; });
  gathers(swizzle + "0xc060", inactive::gives_zero,
          [](const state&, u32 l) { return l / 32 * 32 + (l + 3) % 32; });
  gathers(swizzle + "0xc460", inactive::gives_zero,
          [](const state&, u32 l) { return l / 32 * 32 + (l + 29) % 32; });

  for (const u32 other_row : {0, 16}) {
    const std::string stem = other_row == 0 ? "v_permlane16" : "v_permlanex16";
    const auto picked = [=](const state& s, u32 l) {
      return (l / 16 * 16 ^ other_row) + bit_field(s.s64(20), static_cast<int>(l % 16 * 4), 4);
    };
    gathers(stem + "_b32 v0, v2, s20, s21", inactive::keeps_result, picked);
    gathers(stem + "_b32 v0, v2, s20, s21 op_sel:[1,0]", inactive::is_read, picked);
    gathers(stem + "_b32 v0, v2, s20, s21 op_sel:[0,1]", inactive::gives_zero, picked);
    gathers(stem + "_var_b32 v0, v2, v4", inactive::keeps_result,
            [=](const state& s, u32 l) { return (l / 16 * 16 ^ other_row) + s.v[4][l] % 16; });
  }
  add("v_permlane64_b32 v0, v2", [](state&) {});
  for (const int group : {16, 32}) {
    add(
        concat("v_permlane", group, "_swap_b32 v0, v2"),
        [=](state& s) {
          for (int l = 0; l < s.lanes; l += (l + 1) % group == 0 ? group + 1 : 1) {
            std::swap(s.v[2][l], s.v[0][l + group]);
          }
        },
        [](state& s, noise&) { s.exec = s.all_lanes(); });
  }
}

void between_registers() {
  add("v_swap_b32 v0, v2",
      [](state& s) { s.each_active([&](int l) { std::swap(s.v[0][l], s.v[2][l]); }); });
  add("v_swap_b16 v0.l, v0.h",
      [](state& s) { s.each_active([&](int l) { s.v[0][l] = std::rotl(s.v[0][l], 16); }); });
  const auto index_4 = [](state& s, noise&) { s.m0 = 4; };
  const auto moves = [&](const char* text, int to, int from) {
    add(text, [=](state& s) { s.each_active([&](int l) { s.v[to][l] = s.v[from][l]; }); }, index_4);
  };
  moves("v_movrels_b32 v0, v2", 0, 6);
  moves("v_movreld_b32 v0, v2", 4, 2);
  moves("v_movrelsd_b32 v0, v2", 4, 6);
  add(
      "v_movreld_b32 v0, 1.0",
      [](state& s) { s.each_active([&](int l) { s.v[4][l] = 0x3f800000; }); }, index_4);
  add("s_movrels_b32 s0, s2", [](state& s) { s.s[0] = s.s[6]; }, index_4);
  add("s_movreld_b32 s0, s2", [](state& s) { s.s[4] = s.s[2]; }, index_4);
  add("s_movrels_b64 s[0:1], s[2:3]", [](state& s) { s.set_s64(0, s.s64(6)); }, index_4);
  add("s_movreld_b64 s[0:1], s[2:3]", [](state& s) { s.set_s64(4, s.s64(2)); }, index_4);
}

void define_all() {
  single_lanes();
  permutes();
  between_registers();
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
