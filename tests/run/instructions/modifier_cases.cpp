// What encodings, constants and modes do around an operation.
#include <cmath>

#include "arithmetic.h"
#include "run/text.h"

namespace warp::test {
namespace {

/// v0 becomes `value` in each active lane.
void gives(const std::string& text, const std::function<u32(const state&, int)>& value,
           const std::function<void(state&, noise&)>& prepare = {}) {
  add(
      text,
      [=](state& s) {
        const state before = s;
        s.each_active([&](int l) { s.v[0][l] = value(before, l); });
      },
      prepare);
}

void gives_constant(const std::string& text, u32 value, u32 in_v2 = 0, u32 in_v4 = 0) {
  gives(
      text, [=](const state&, int) { return value; },
      [=](state& s, noise&) {
        s.v[2].fill(in_v2);
        s.v[4].fill(in_v4);
      });
}

void gives_wide(const std::string& text, u64 value) {
  add(text, [=](state& s) { s.each_active([&](int l) { s.set_v64(0, l, value); }); });
}

void constants() {
  gives_constant("v_mov_b32 v0, -16", 0xfffffff0);
  gives_constant("v_mov_b32 v0, -0.5", 0xbf000000);
  gives_constant("v_mov_b32 v0, 0.15915494", 0x3e22f983);
  gives_constant("v_cvt_f32_f16 v0, 0.15915494", 0x3e230000);
  gives_constant("v_pk_add_f16 v0, v2, 1.0", 0x00003c00);
  gives_constant("v_pk_add_f16 v0, v2, 1.0 op_sel_hi:[1,0]", 0x3c003c00);
  gives_constant("v_pk_add_u16 v0, v2, -2", 0xfffffffe);
  gives_wide("v_add_f64 v[0:1], 0x40080000, 0", 0x4008000000000000);
  gives_wide("v_add_f64 v[0:1], 0.15915494309189532, 0", 0x3fc45f306dc9c882);
  gives_wide("v_lshlrev_b64 v[0:1], 1, -2", 0xfffffffffffffffc);
  add("s_mov_b64 s[0:1], 0xffffff00", [](state& s) { s.set_s64(0, 0xffffff00); });
  add("s_ashr_i64 s[0:1], 0xffffff00, 4", [](state& s) {
    s.set_s64(0, 0xfffffffffffffff0);
    s.scc = true;
  });
  gives("v_add_u32 v0, s2, v4 | v_add_nc_u32 v0, s2, v4",
        [](const state& s, int l) { return s.s[2] + s.v[4][l]; });
  gives("v_add_co_u32 v0, null, v2, v4",
        [](const state& s, int l) { return s.v[2][l] + s.v[4][l]; });
  gives("v_mov_b32 v0, src_scc", [](const state& s, int) { return s.scc ? 1 : 0; });
  gives_constant("v_fmamk_f32 v0, v2, 0x41200000, v4", 0x41b80000, 0x40000000, 0x40400000);
}

void signs_and_halves() {
  gives("v_cndmask_b32 v0, -v2, |v4|, VCC", [](const state& s, int l) {
    return has_bit(s.vcc, l) ? s.v[4][l] & 0x7fffffff : s.v[2][l] ^ 0x80000000;
  });
  gives_constant("v_add_f32 v0, -|v2|, neg(1.0)", 0xc0400000, 0xc0000000);
  gives_wide("v_add_f64 v[0:1], -|-2.0|, 0", 0xc000000000000000);
  gives_constant("v_pk_add_f16 v0, v2, v4 op_sel:[1,0] op_sel_hi:[0,0] neg_lo:[0,1] neg_hi:[1,0]",
                 0x4200c000, 0x40003c00, 0x00004400);
  add(
      "v_pk_mul_f32 v[0:1], v[2:3], 1.0 op_sel:[1,0] op_sel_hi:[0,0] neg_hi:[1,0]",
      [](state& s) { s.each_active([&](int l) { s.set_v64(0, l, 0xc000000040400000); }); },
      [](state& s, noise&) {
        s.v[2].fill(0x40000000);
        s.v[3].fill(0x40400000);
      });
  gives("v_mad_u16 v0, v2, v4, v6 op_sel:[1,0,1,1] | v_mad_u16 v0.h, v2.h, v4.l, v6.h",
        [](const state& s, int l) {
          return ((s.v[2][l] >> 16) * s.v[4][l] + (s.v[6][l] >> 16)) << 16 | (s.v[0][l] & 0xffff);
        });
  gives("v_mov_b16 v0.l, v2.h",
        [](const state& s, int l) { return (s.v[0][l] & 0xffff0000) | s.v[2][l] >> 16; });
  vector("v_add_f32", "f32 f32 f32",
         [](real a, real b) { return a + b > 0 ? std::min<real>(sticky_sum(a, b), 1) : 0; },
         {.suffix = "clamp"});
  vector("v_pk_mul_f16", "2xf16 2xf16 2xf16",
         [](real a, real b) { return a * b > 0 ? std::min<real>(a * b, 1) : 0; },
         {.suffix = "clamp"});
  gives_constant("v_cvt_f32_bf8_sdwa v0, v2 src0_sel:BYTE_2 | v_cvt_f32_bf8 v0, v2 byte_sel:2", 0,
                 0x11001111);
  gives("v_cvt_pk_fp8_f32 v0, 0, 0 op_sel:[0,0,1]",
        [](const state& s, int l) { return s.v[0][l] & 0xffff; });
}

void sub_dwords() {
  const std::string sources = " src0_sel:BYTE_1 src1_sel:WORD_1";
  const auto combined = [](const state& s, int l) -> u32 {
    return static_cast<i8>(s.v[2][l] >> 8) ^ static_cast<i32>(s.v[4][l] >> 16);
  };
  const std::string text = "v_xor_b32_sdwa v0, sext(v2), v4 dst_sel:";
  gives(text + "DWORD dst_unused:UNUSED_PAD" + sources, combined);
  gives(text + "BYTE_2 dst_unused:UNUSED_PAD" + sources,
        [=](const state& s, int l) { return (combined(s, l) & 0xff) << 16; });
  gives(text + "BYTE_1 dst_unused:UNUSED_SEXT" + sources,
        [=](const state& s, int l) { return static_cast<i8>(combined(s, l)) * 256; });
  gives(text + "WORD_0 dst_unused:UNUSED_PRESERVE" + sources, [=](const state& s, int l) {
    return (combined(s, l) & 0xffff) | (s.v[0][l] & 0xffff0000);
  });
  gives("v_mov_b32_sdwa v0, s2 dst_sel:DWORD dst_unused:UNUSED_PAD src0_sel:BYTE_3",
        [](const state& s, int) { return s.s[2] >> 24; });
  gives_constant(
      "v_add_f16_sdwa v0, -v2, v4 dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1 "
      "src1_sel:DWORD",
      0x42000000, 0x3c000000, 0x4400);
}

void data_parallel(const std::string& control, const std::function<int(int)>& source) {
  struct form {
    const char* text;
    bool reads_zero;
    bool reads_inactive;
    u64 enabled;
  };
  for (const form& how : std::initializer_list<form>{
           {"", false, false, ~u64{0}},
           {" bound_ctrl:1", true, false, ~u64{0}},
           {" fi:1", false, true, ~u64{0}},
           {" row_mask:0x6 bank_mask:0x9", false, false, 0x0000f00ff00f0000}}) {
    if (control.starts_with("dpp8") && contains(how.text, "_")) {
      continue;
    }
    if (how.reads_inactive && (control.starts_with("wave") || contains(control, "bcast"))) {
      continue;
    }
    gives(concat("v_xor_b32_dpp v0, v2, v4 ", control, how.text), [=](const state& s, int l) {
      const int from = source(l);
      const bool is_valid = from >= 0 && (how.reads_inactive || s.is_active(from));
      const bool writes =
          has_bit(how.enabled, l) && (is_valid || how.reads_zero || control.starts_with("dpp8"));
      const u32 value = is_valid ? s.v[2][from] : 0;
      return writes ? value ^ s.v[4][l] : s.v[0][l];
    });
  }
}

void data_parallel() {
  data_parallel("quad_perm:[3,3,0,1]",
                [](int l) { return l / 4 * 4 + std::array{3, 3, 0, 1}.at(l % 4); });
  data_parallel("dpp8:[7,0,5,5,1,2,6,3]",
                [](int l) { return l / 8 * 8 + std::array{7, 0, 5, 5, 1, 2, 6, 3}.at(l % 8); });
  data_parallel("row_shl:3", [](int l) { return (l + 3) / 16 == l / 16 ? l + 3 : -1; });
  data_parallel("row_shr:5", [](int l) { return l % 16 < 5 ? -1 : l - 5; });
  data_parallel("row_ror:5", [](int l) { return l % 16 < 5 ? l + 11 : l - 5; });
  data_parallel("row_mirror", [](int l) { return l / 16 * 16 + 15 - l % 16; });
  data_parallel("row_half_mirror", [](int l) { return l / 8 * 8 + 7 - l % 8; });
  data_parallel("row_xmask:9", [](int l) { return l ^ 9; });
  data_parallel("row_share:7", [](int l) { return l / 16 * 16 + 7; });
  data_parallel("row_newbcast:7", [](int l) { return l / 16 * 16 + 7; });
  data_parallel("row_bcast:15", [](int l) { return l < 16 ? l : l / 16 * 16 - 1; });
  data_parallel("row_bcast:31", [](int l) { return l < 32 ? l : 31; });
  data_parallel("wave_shl:1", [](int l) { return l == 63 ? -1 : l + 1; });
  data_parallel("wave_shr:1", [](int l) { return l - 1; });
  data_parallel("wave_rol:1", [](int l) { return l == 63 ? 0 : l + 1; });
  data_parallel("wave_ror:1", [](int l) { return l == 0 ? 63 : l - 1; });

  const auto all_active = [](state& s, noise&) { s.exec = s.all_lanes(); };
  gives(
      "v_mov_b32_dpp v0, v0 row_mirror", [](const state& s, int l) { return s.v[0][l ^ 15]; },
      all_active);
  gives(
      "v_xor3_b32_e64_dpp v0, v2, v4, v6 row_mirror",
      [](const state& s, int l) { return s.v[2][l ^ 15] ^ s.v[4][l] ^ s.v[6][l]; }, all_active);
  gives(
      "v_cndmask_b32_e64_dpp v0, -v2, v2, VCC row_mirror",
      [](const state& s, int l) {
        return has_bit(s.vcc, l) ? s.v[2][l] : s.v[2][l ^ 15] ^ 0x80000000;
      },
      all_active);
  add(
      "v_mov_b64_dpp v[0:1], v[2:3] row_newbcast:1",
      [](state& s) { s.each_active([&](int l) { s.set_v64(0, l, s.v64(2, l / 16 * 16 + 1)); }); },
      all_active);
}

void dual_issue() {
  add("v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v1, v0",
      [](state& s) { s.each_active([&](int l) { std::swap(s.v[0][l], s.v[1][l]); }); });
  add("v_dual_cndmask_b32 v0, v2, v4 :: v_dual_and_b32 v1, 0xff00, v7", [](state& s) {
    s.each_active([&](int l) {
      s.set_v64(0, l, s.v[has_bit(s.vcc, l) ? 4 : 2][l] | u64{s.v[7][l] & 0xff00} << 32);
    });
  });
}

void modes() {
  const auto in_mode = [](const char* field, int value, const char* operation) {
    return concat("s_setreg_imm32_b32 hwreg(HW_REG_MODE, ", field, "), ", value, "; ", operation);
  };
  constexpr u32 one = 0x3f800000;
  constexpr u32 tiny = 0x30000000;
  gives_constant(in_mode("0, 2", 1, "v_add_f32 v0, v2, v4"), one + 1, one, tiny);
  gives_constant(in_mode("0, 2", 2, "v_sub_f32 v0, v2, v4"), one - 1, one, tiny);
  gives_constant(in_mode("0, 2", 3, "v_cvt_f32_u32 v0, v2"), 0x4f7fffff, 0xffffffff);
  gives_constant(in_mode("0, 2", 1, "v_rndne_f32 v0, v2"), 0x40000000, 0x40200000);
  gives_constant(in_mode("2, 2", 1, "v_add_f32 v0, v2, v4"), one, one, tiny);
  gives_constant("s_round_mode 1; v_add_f32 v0, v2, v4", one + 1, one, tiny);
  gives_constant(in_mode("4, 2", 2, "v_mul_f32 v0, 4.0, v2"), 0x80000000, 0x80400000);
  gives_constant(in_mode("4, 2", 1, "v_mul_f32 v0, 4.0, v2"), 0x81000000, 0x80400000);
  gives_constant(in_mode("4, 2", 1, "v_mul_f32 v0, 0.5, v2"), 0, 0x00800000);
  gives_constant(in_mode("4, 2", 0, "v_mov_b32 v0, v2"), 1, 1);
  gives_constant(in_mode("6, 2", 0, "v_pk_mul_f16 v0, v2, v4"), 0x3c000000, 0x3c000001, 0x3c004400);
  gives_constant("s_denorm_mode 12; v_mul_f32 v0, 4.0, v2", 0, 0x00400000);
  gives_constant(in_mode("4, 6", 0, "v_add_f32 v0, v2, v2 mul:4"), 0x41000000, one);
  add(in_mode("0, 4", 9, "s_getreg_b32 s0, hwreg(HW_REG_MODE, 2, 4)"),
      [](state& s) { s.s[0] = 14; });

  add(
      "s_set_gpr_idx_on s2, gpr_idx(SRC0,DST); v_mov_b32 v0, v8; s_set_gpr_idx_off; v_mov_b32 v1, "
      "v8",
      [](state& s) {
        s.m0 = 0x9003;
        s.each_active([&](int l) {
          s.v[3][l] = s.v[11][l];
          s.v[1][l] = s.v[8][l];
        });
      },
      [](state& s, noise&) { s.s[2] = 3; });
}

void define_all() {
  constants();
  signs_and_halves();
  sub_dwords();
  data_parallel();
  dual_issue();
  modes();
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
