#include "arithmetic.h"

namespace warp::test {
namespace {

using W = whole;

W low(W value, W count) { return value & ((W{1} << count) - 1); }
W bit(W value, W index) { return value >> index & 1; }
W sign_extended(W value, W count) {
  return count == 0 ? 0 : low(value, count) - (bit(value, count - 1) << count);
}

W ones(W value, int bits) {
  W count = 0;
  for (int index = 0; index < bits; ++index) {
    count += bit(value, index);
  }
  return count;
}

W reversed(W value, int bits) {
  W result = 0;
  for (int index = 0; index < bits; ++index) {
    result = 2 * result + bit(value, index);
  }
  return result;
}

/// The index of the first bit that equals `wanted`, or -1.
W first_bit(W value, int bits, W wanted) {
  for (int index = 0; index < bits; ++index) {
    if (bit(value, index) == wanted) {
      return index;
    }
  }
  return -1;
}

void scalar_logic(const std::string& u, int n) {
  struct operation {
    const char* names;
    W (*apply)(W, W);
    bool has_plain_form = true;
  };
  for (const operation& entry :
       std::initializer_list<operation>{{"and", [](W a, W b) { return a & b; }},
                                        {"or", [](W a, W b) { return a | b; }},
                                        {"xor", [](W a, W b) { return a ^ b; }},
                                        {"xnor", [](W a, W b) { return ~(a ^ b); }},
                                        {"nand", [](W a, W b) { return ~(a & b); }},
                                        {"nor", [](W a, W b) { return ~(a | b); }},
                                        {"andn2", [](W a, W b) { return a & ~b; }},
                                        {"orn2", [](W a, W b) { return a | ~b; }},
                                        {"andn1", [](W a, W b) { return ~a & b; }, false},
                                        {"orn1", [](W a, W b) { return ~a | b; }, false}}) {
    const std::string stem = concat("s_", entry.names);
    const auto apply = entry.apply;
    if (entry.has_plain_form) {
      scalar(with_type(stem + "_b#", u), with_type("% % %", u),
             [=](W a, W b) { return answer(apply(a, b), low(apply(a, b), n) != 0); },
             {.has_flag = true});
    }
    for (const bool saves : {true, false}) {
      if (saves || stem.starts_with("s_andn")) {
        add(concat(stem, saves ? "_saveexec_b" : "_wrexec_b", n,
                   n == 32 ? " s0, s20" : " s[0:1], s[20:21]"),
            [=](state& s) {
              const u64 old = s.exec;
              s.exec = static_cast<u64>(low(apply(s.s64(20), old), n));
              std::memcpy(s.s.data(), saves ? &old : &s.exec, n / 8);
              s.scc = s.exec != 0;
            });
      }
    }
  }
}

void scalar_bits(const std::string& u, const std::string& i) {
  const int n = bits_of(u);
  const auto t = [&](const char* pattern) { return with_type(pattern, u); };
  const auto tested = [n](W value) { return answer(value, low(value, n) != 0); };
  const variant scc{.has_flag = true};
  scalar_logic(u, n);
  scalar(t("s_mov_b#"), t("% %"), [](W a) { return a; });
  scalar(t("s_not_b#"), t("% %"), [=](W a) { return tested(~a); }, scc);
  scalar(t("s_cselect_b#"), t("% % % bit"), [](W a, W b, W c) { return c != 0 ? a : b; });
  scalar(t("s_cmov_b#"), t("% % bit %"), [](W a, W c, W old) { return c != 0 ? a : old; },
         {.accumulates = true});
  scalar(t("s_lshl_b#"), t("% % u32"), [=](W a, W by) { return tested(a << by % n); }, scc);
  scalar(t("s_lshr_b#"), t("% % u32"), [=](W a, W by) { return tested(a >> by % n); }, scc);
  scalar(
      "s_ashr_" + i, with_type("% % u32", i), [=](W a, W by) { return tested(a >> by % n); }, scc);
  scalar(t("s_bfm_b#"), t("% u32 u32"),
         [=](W count, W first) { return low(-1, count % n) << first % n; });
  scalar(
      t("s_bfe_%"), t("% % u32"),
      [=](W a, W b) { return tested(low(a >> b % n, std::min<W>(low(b >> 16, 7), n))); }, scc);
  scalar(
      "s_bfe_" + i, with_type("% % u32", i),
      [=](W a, W b) { return tested(sign_extended(a >> b % n, std::min<W>(low(b >> 16, 7), n))); },
      scc);
  scalar(t("s_bitset0_b#"), t("% u32 %"),
         [=](W at, W old) { return old - (bit(old, at % n) << at % n); }, {.accumulates = true});
  scalar(t("s_bitset1_b#"), t("% u32 %"), [=](W at, W old) { return old | W{1} << at % n; },
         {.accumulates = true});
  scalar(t("s_bitcmp0_b#"), t("bit % u32"), [=](W a, W at) { return bit(a, at % n) == 0; });
  scalar(t("s_bitcmp1_b#"), t("bit % u32"), [=](W a, W at) { return bit(a, at % n) == 1; });
  scalar(t("s_brev_b#"), t("% %"), [=](W a) { return reversed(a, n); });
  scalar(t("s_bcnt0_i32_b#"), t("i32 %"), [=](W a) { return tested(n - ones(a, n)); }, scc);
  scalar(t("s_bcnt1_i32_b#"), t("i32 %"), [=](W a) { return tested(ones(a, n)); }, scc);
  scalar(t("s_ff0_i32_b#"), t("i32 %"), [=](W a) { return first_bit(a, n, 0); });
  scalar(t("s_ff1_i32_b#"), t("i32 %"), [=](W a) { return first_bit(a, n, 1); });
  scalar(t("s_flbit_i32_b#"), t("i32 %"), [=](W a) { return first_bit(reversed(a, n), n, 1); });
  scalar(n == 32 ? "s_flbit_i32" : "s_flbit_i32_i64", t("i32 %"),
         [=](W a) { return first_bit(reversed(a, n), n, 1 - bit(a, n - 1)); });
}

void scalar_packing() {
  add("s_movk_i32 s0, 0x8001", [](state& s) { s.s[0] = 0xffff8001; });
  add("s_cmovk_i32 s0, 0xfffe", [](state& s) { s.s[0] = s.scc ? 0xfffffffe : s.s[0]; });
  scalar("s_sext_i32_i8", "i32 u32", [](W a) { return sign_extended(a, 8); });
  scalar("s_sext_i32_i16", "i32 u32", [](W a) { return sign_extended(a, 16); });
  scalar("s_pack_ll_b32_b16", "u32 u32 u32",
         [](W a, W b) { return a % 65536 + b % 65536 * 65536; });
  scalar("s_pack_lh_b32_b16", "u32 u32 u32",
         [](W a, W b) { return a % 65536 + b / 65536 * 65536; });
  scalar("s_pack_hl_b32_b16", "u32 u32 u32",
         [](W a, W b) { return a / 65536 + b % 65536 * 65536; });
  scalar("s_pack_hh_b32_b16", "u32 u32 u32",
         [](W a, W b) { return a / 65536 + b / 65536 * 65536; });
}

void vector_bits(const std::string& u, const std::string& i) {
  const int n = bits_of(u);
  const auto t = [&](const std::string& pattern) { return with_type(pattern, u); };
  const auto shift = [&](const std::string& name, const std::string& type,
                         const reference& function) {
    vector("v_" + name, with_type(n == 16 ? "% u16 %" : "% u32 %", type), function);
    if (n == 16) {
      vector("v_pk_" + name, with_type("2x% 2xu16 2x%", type), function);
    }
  };
  shift(t("lshlrev_b#"), u, [=](W by, W a) { return a << by % n; });
  shift(t("lshrrev_b#"), u, [=](W by, W a) { return a >> by % n; });
  shift("ashrrev_" + i, i, [=](W by, W a) { return a >> by % n; });
  vector(t("v_mov_b#"), t("% %"), [](W a) { return a; });
  if (n == 64) {
    return;
  }
  vector(t("v_not_b#"), t("% %"), [](W a) { return ~a; });
  vector(t("v_and_b#"), t("% % %"), [](W a, W b) { return a & b; });
  vector(t("v_or_b#"), t("% % %"), [](W a, W b) { return a | b; });
  vector(t("v_xor_b#"), t("% % %"), [](W a, W b) { return a ^ b; });
  vector(t("v_cndmask_b#"), t("% % % bit"), [](W a, W b, W c) { return c != 0 ? b : a; });
  vector(t("v_bitop3_b#"), t("% % % %"), [](W a, W b, W c) { return (a & b) | (~a & c); },
         {.suffix = "bitop3:0xca", .keeps_high_on_gfx9 = true});
}

W permuted(W a, W b, W selectors) {
  const W both = a << 32 | b;
  W result = 0;
  for (int byte = 0; byte < 4; ++byte) {
    const W pick = low(selectors >> 8 * byte, 8);
    W value = pick == 12 ? 0 : 255;
    value = pick < 12 && pick >= 8 ? 255 * bit(both, 16 * (pick - 8) + 15) : value;
    result |= (pick < 8 ? low(both >> 8 * pick, 8) : value) << 8 * byte;
  }
  return result;
}

void vector_fields() {
  const std::string three = "u32 u32 u32 u32";
  vector("v_xnor_b32", "u32 u32 u32", [](W a, W b) { return ~a ^ b; });
  vector("v_or3_b32", three, [](W a, W b, W c) { return a | b | c; });
  vector("v_xor3_b32", three, [](W a, W b, W c) { return a ^ b ^ c; });
  vector("v_and_or_b32", three, [](W a, W b, W c) { return (a & b) | c; });
  vector("v_lshl_or_b32", three, [](W a, W b, W c) { return a << b % 32 | c; });
  vector("v_bfi_b32", three, [](W a, W b, W c) { return c ^ (a & (b ^ c)); });
  vector("v_bfm_b32", "u32 u32 u32",
         [](W count, W first) { return low(-1, count % 32) << first % 32; });
  vector("v_bfe_u32", three,
         [](W a, W first, W count) { return low(a >> first % 32, count % 32); });
  vector("v_bfe_i32", "i32 i32 u32 u32",
         [](W a, W first, W count) { return sign_extended(a >> first % 32, count % 32); });
  vector("v_alignbit_b32", "u32 u32 u32 u16",
         [](W a, W b, W c) { return (a << 32 | b) >> c % 32; });
  vector("v_alignbyte_b32", "u32 u32 u32 u16",
         [](W a, W b, W c) { return (a << 32 | b) >> c % 4 * 8; });
  vector("v_perm_b32", three, [](W a, W b, W c) { return permuted(a, b, c); });
  for (const u32 selectors : {0x00010203U, 0x07050604U, 0x08090a0bU, 0x0c0d0c03U}) {
    add(
        "v_perm_b32 v0, v2, v4, s6",
        [=](state& s) {
          s.each_active([&](int l) {
            s.v[0][l] = static_cast<u32>(permuted(s.v[2][l], s.v[4][l], selectors));
          });
        },
        [=](state& s, noise&) { s.s[6] = selectors; });
  }
  vector("v_bfrev_b32", "u32 u32", [](W a) { return reversed(a, 32); });
  vector("v_bcnt_u32_b32", "u32 u32 u32", [](W a, W b) { return ones(a, 32) + b; });
  vector("v_ffbh_u32", "i32 u32", [](W a) { return first_bit(reversed(a, 32), 32, 1); });
  vector("v_ffbl_b32", "i32 u32", [](W a) { return first_bit(a, 32, 1); });
  vector("v_ffbh_i32", "i32 u32",
         [](W a) { return first_bit(reversed(a, 32), 32, 1 - bit(a, 31)); });
  add("v_pk_mov_b32 v[0:1], v[2:3], v[4:5] op_sel:[1,0]", [](state& s) {
    s.each_active([&](int l) { s.set_v64(0, l, s.v[3][l] | u64{s.v[4][l]} << 32); });
  });
  add("v_accvgpr_write_b32 a3, v2; v_accvgpr_mov_b32 a4, a3; v_accvgpr_read_b32 v0, a4",
      [](state& s) { s.each_active([&](int l) { s.v[0][l] = s.v[2][l]; }); });
}

void define_all() {
  scalar_bits("u32", "i32");
  scalar_bits("u64", "i64");
  scalar_packing();
  vector_bits("u16", "i16");
  vector_bits("u32", "i32");
  vector_bits("u64", "i64");
  vector_fields();
}

const family cases(define_all);

}  // namespace
}  // namespace warp::test
