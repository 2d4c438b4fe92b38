#include "rig.h"

namespace warp::test {
namespace {

void skips_if(const std::string& branch, const std::function<bool(const state&)>& is_taken) {
  add(
      branch + " 1; s_mov_b32 s0, 7", [=](state& s) { s.s[0] = is_taken(s) ? s.s[0] : 7; },
      [](state& s, noise& random) {
        // The top lane alone tells a test of 64 bits from one of 32.
        s.vcc = random() % 2 << (s.lanes - 1);
        s.exec = random() % 2 << (s.lanes - 1);
      });
}

void jumps() {
  skips_if("s_branch", [](const state&) { return true; });
  skips_if("s_cbranch_scc0", [](const state& s) { return !s.scc; });
  skips_if("s_cbranch_scc1", [](const state& s) { return s.scc; });
  skips_if("s_cbranch_vccz", [](const state& s) { return s.vcc == 0; });
  skips_if("s_cbranch_vccnz", [](const state& s) { return s.vcc != 0; });
  skips_if("s_cbranch_execz", [](const state& s) { return s.exec == 0; });
  skips_if("s_cbranch_execnz", [](const state& s) { return s.exec != 0; });
  add("s_endpgm; s_mov_b32 s0, 7", [](state&) {});
  add("s_mov_b32 s0, 0; s_add_u32 s0, s0, 1; s_cmp_lt_u32 s0, 50; s_cbranch_scc1 -3", [](state& s) {
    s.s[0] = 50;
    s.scc = false;
  });
  const auto called_then_returned = [](state& s) { s.set_s64(0, 2 | u64{2} << 32); };
  const std::string after_call =
      "s_mov_b32 s1, s0; s_endpgm; s_mov_b32 s0, 2; s_setpc_b64 s[40:41]";
  add("s_call_b64 s[40:41], 2;" + after_call, called_then_returned);
  add("s_getpc_b64 s[40:41]; s_add_u32 s40, s40, 20; s_addc_u32 s41, s41, 0; s_swappc_b64 "
      "s[40:41], s[40:41];" +
          after_call,
      [=](state& s) {
        called_then_returned(s);
        s.scc = false;
      });
}

/// Whole programs test what these do for other waves and for the host.
void without_effect_on_one_wave() {
  for (const char* text : {"s_nop 3",
                           "v_nop",
                           "ds_nop",
                           "s_waitcnt vmcnt(0) lgkmcnt(1)",
                           "s_waitcnt_vscnt null, 0",
                           "s_waitcnt_vmcnt null, 0",
                           "s_waitcnt_lgkmcnt null, 0",
                           "s_waitcnt_expcnt null, 0",
                           "s_waitcnt_depctr 0xfff",
                           "s_wait_alu 0xfffe",
                           "s_wait_loadcnt 0",
                           "s_wait_storecnt 0",
                           "s_wait_dscnt 0",
                           "s_wait_kmcnt 0",
                           "s_wait_expcnt 0",
                           "s_wait_samplecnt 0",
                           "s_wait_bvhcnt 0",
                           "s_wait_loadcnt_dscnt 0",
                           "s_wait_storecnt_dscnt 0",
                           "s_wait_idle",
                           "s_delay_alu instid0(VALU_DEP_1)",
                           "s_delay_alu 0x499",
                           "s_clause 1",
                           "s_setprio 1",
                           "s_wakeup",
                           "s_inst_prefetch 1",
                           "s_set_inst_prefetch_distance 1",
                           "s_prefetch_inst s[2:3], 0, null, 1",
                           "s_prefetch_inst_pc_rel 0, null, 1",
                           "s_prefetch_data s[2:3], 0, null, 1",
                           "s_prefetch_data_pc_rel 0, null, 1",
                           "s_icache_inv",
                           "s_dcache_inv",
                           "s_dcache_wb",
                           "s_gl1_inv",
                           "s_version 4",
                           "buffer_inv sc1",
                           "buffer_invl2",
                           "buffer_wbl2",
                           "buffer_wbinvl1",
                           "buffer_wbinvl1_vol",
                           "buffer_gl0_inv",
                           "buffer_gl1_inv",
                           "global_inv scope:SCOPE_DEV",
                           "global_wb",
                           "global_wbinv",
                           "s_sleep 1",
                           "s_barrier",
                           "s_barrier_signal -1; s_barrier_wait -1",
                           "ds_gws_init v0 gds",
                           "s_trap 3",
                           "s_sendmsg sendmsg(MSG_INTERRUPT)",
                           "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)"}) {
    add(concat(text, "; s_mov_b32 s0, 7"), [](state& s) { s.s[0] = 7; });
  }
  add(
      "ds_gws_barrier v0 gds; s_mov_b32 s0, 7", [](state& s) { s.s[0] = 7; },
      [](state& s, noise&) { s.v[0].fill(0); });
}

void clocks() {
  for (const char* read : {"s_memtime s[%]", "s_memrealtime s[%]",
                           "s_sendmsg_rtn_b64 s[%], sendmsg(MSG_RTN_GET_REALTIME)"}) {
    const auto into = [&](const char* registers) {
      return std::string(read).replace(std::string_view(read).find('%'), 1, registers);
    };
    const std::string pause = "s_mov_b32 s44, 1000; s_sub_u32 s44, s44, 1; s_cbranch_scc0 -2";
    add(concat(into("40:41"), ';', pause, ';', into("42:43"),
               "; s_sub_u32 s40, s40, s42; s_subb_u32 s41, s41, s43"),
        [](state& s) { s.scc = true; });
  }
}

void define_all() {
  jumps();
  without_effect_on_one_wave();
  clocks();
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
