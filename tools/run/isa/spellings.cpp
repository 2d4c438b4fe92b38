// AMD renamed many instructions in gfx10, gfx11 and gfx12, and the encodings add suffixes. Each
// operation is defined once, mostly under gfx11's name; this file maps every spelling to that.
#include <array>
#include <span>

#include "run/isa/instruction_set.h"
#include "run/text.h"

namespace warp::detail::run {
namespace {

/// "^" marks the start of a name and "$" its end. Rules apply in order, each at most once.
struct rename {
  std::string_view from;
  std::string_view to;
};

constexpr auto scalar_renames = std::to_array<rename>({
    {"_andn1_", "_and_not0_"},
    {"_andn2_", "_and_not1_"},
    {"_orn1_", "_or_not0_"},
    {"_orn2_", "_or_not1_"},
    {"_ff1_", "_ctz_"},
    {"_flbit_i32_b", "_clz_i32_u"},
    {"_flbit_", "_cls_"},
    {"_add_co_ci_", "_addc_"},
    {"_sub_co_ci_", "_subb_"},
    {"_co_", "_"},
    {"_nc_", "_"},
    {"_dword$", "_b32$"},
    {"_dwordx2$", "_b64$"},
    {"_dwordx4$", "_b128$"},
    {"_dwordx8$", "_b256$"},
    {"_dwordx16$", "_b512$"},
    {"_setreg_imm32_", "_setreg_"},
});

constexpr auto vector_renames = std::to_array<rename>({
    {"_dpp$", "$"},
    {"_sdwa$", "$"},
    {"_e32$", "$"},
    {"_e64$", "$"},
    {"^v_dual_", "^v_"},
    {"^v_s_", "^v_"},
    {"_cmpx_", "_cmp_"},
    {"_cmp_tru_", "_cmp_t_"},
    {"_nc_", "_"},
    {"_addc_co_", "_add_co_ci_"},
    {"_subb_co_", "_sub_co_ci_"},
    {"_subbrev_co_", "_subrev_co_ci_"},
    {"_mad_co_", "_mad_"},
    {"_ffbh_u32", "_clz_i32_u32"},
    {"_ffbh_i32", "_cls_i32"},
    {"_ffbl_b32", "_ctz_i32_b32"},
    {"_legacy_f32", "_dx9_zero_f32"},
    {"_legacy_", "_"},
    {"_fmaak_", "_fma_"},  // The constant is printed where it belongs.
    {"_fmamk_", "_fma_"},
    {"_madak_", "_mad_"},
    {"_madmk_", "_mad_"},
    {"_rcp_iflag_", "_rcp_"},
    {"_cvt_pkrtz_", "_cvt_pk_rtz_"},
    {"_cvt_pknorm_", "_cvt_pk_norm_"},
    {"_cvt_flr_", "_cvt_floor_"},
    {"_cvt_rpi_", "_cvt_nearest_"},
    {"_dot2c_f32", "_dot2acc_f32"},
    {"_accvgpr_read_", "_mov_"},
    {"_accvgpr_write_", "_mov_"},
    {"_accvgpr_mov_", "_mov_"},
});

/// These see the name without its address space, which any load, store or atomic may have.
constexpr auto memory_renames = std::to_array<rename>({
    {"^read2", "^load_2addr"},
    {"^write2", "^store_2addr"},
    {"st64_", "_stride64_"},
    {"^read_", "^load_"},
    {"^write_", "^store_"},
    {"_lds_", "_"},
    {"_dword$", "_b32$"},
    {"_dwordx2$", "_b64$"},
    {"_dwordx3$", "_b96$"},
    {"_dwordx4$", "_b128$"},
    {"_ubyte", "_u8"},
    {"_sbyte", "_i8"},
    {"_ushort", "_u16"},
    {"_sshort", "_i16"},
    {"_byte", "_b8"},
    {"_short", "_b16"},
    {"_u8_d16_hi", "_d16_hi_u8"},
    {"_i8_d16_hi", "_d16_hi_i8"},
    {"_b8_d16_hi", "_d16_hi_b8"},
    {"_u16_d16", "_b16_d16"},
    {"_b16_d16_hi", "_d16_hi_b16"},
    {"_u8_d16", "_d16_u8"},
    {"_i8_d16", "_d16_i8"},
    {"_b16_d16", "_d16_b16"},
});

constexpr auto atomic_renames = std::to_array<rename>({
    {"_rtn_", "_"},
    {"_num_", "_"},
    {"_wrxchg_", "_swap_"},
    {"_storexchg_", "_swap_"},
    {"_cmpst_", "_cmpswap_"},
    {"_cmpstore_", "_cmpswap_"},
    {"_csub", "_sub_clamp"},
    {"_fmin$", "_min_f32$"},
    {"_fmax$", "_max_f32$"},
    {"_fmin_x2$", "_min_f64$"},
    {"_fmax_x2$", "_max_f64$"},
    {"_smin$", "_min_i32$"},
    {"_smax$", "_max_i32$"},
    {"_smin_x2$", "_min_i64$"},
    {"_smax_x2$", "_max_i64$"},
    {"_umin", "_min"},
    {"_umax", "_max"},
    {"_x2$", "_u64$"},
    {"_b32$", "_u32$"},
    {"_b64$", "_u64$"},
});

std::string renamed(std::string_view name, std::span<const rename> rules) {
  std::string marked = '^' + std::string(name) + '$';
  for (const rename& rule : rules) {
    replace_first(marked, rule.from, rule.to);
  }
  return marked.substr(1, marked.size() - 2);
}

bool ends_with_type(std::string_view name) { return name.back() >= '0' && name.back() <= '9'; }

std::string memory_operation(std::string_view mnemonic) {
  const std::string_view rest = mnemonic.substr(mnemonic.find('_') + 1);
  std::string name = renamed(rest, memory_renames);
  if (name.starts_with("load_") || name.starts_with("store_")) {
    return name;
  }
  const bool is_shared_atomic = mnemonic.starts_with("ds_") && ends_with_type(name) &&
                                !contains(name, "permute") && !contains(name, "swizzle");
  if (!is_shared_atomic && !name.starts_with("atomic_")) {
    return std::string(mnemonic);
  }
  name = renamed(is_shared_atomic ? "atomic_" + name : name, atomic_renames);
  return ends_with_type(name) ? name : name + "_u32";
}

}  // namespace

std::string operation_name(std::string_view mnemonic) {
  // The rest of a matrix instruction's name gives its shape and types, which its builder reads.
  for (const std::string_view family : {"v_mfma", "v_wmma"}) {
    if (mnemonic.starts_with(family)) {
      return std::string(family);
    }
  }
  if (mnemonic.starts_with("v_")) {
    return renamed(mnemonic, vector_renames);
  }
  if (mnemonic.starts_with("s_")) {
    // The scalar unit of gfx11.5 and gfx12 does floating point as the vector unit does.
    const bool is_float = contains(mnemonic, "_f16") || contains(mnemonic, "_f32");
    return is_float ? renamed('v' + std::string(mnemonic.substr(1)), vector_renames)
                    : renamed(mnemonic, scalar_renames);
  }
  return memory_operation(mnemonic);
}

}  // namespace warp::detail::run
