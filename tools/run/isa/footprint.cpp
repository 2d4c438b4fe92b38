#include "run/isa/footprint.h"

#include "run/text.h"

namespace warp::detail::run {
namespace {

using role = footprint::role;

bool has_any(std::string_view name, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(name, part); });
}

role role_of(const assembly& line, const std::string& operation) {
  if (operation.starts_with("load_") || operation.starts_with("store_")) {
    return operation.starts_with("load_") ? role::load : role::store;
  }
  if (operation.starts_with("atomic_")) {
    const role swap = contains(operation, "cmpswap") ? role::compare_and_swap : role::exchange;
    return contains(operation, "swap") ? swap : role::atomic;
  }
  if (has_any(operation, {"s_cbranch", "s_setpc", "s_swappc"})) {
    return role::jump;
  }
  if (has_any(operation, {"s_load_", "s_buffer_load_", "s_mem", "s_getreg", "s_sendmsg_rtn"})) {
    return role::fresh;
  }
  if (line.operands.empty() ||
      has_any(operation, {"s_branch", "s_call", "barrier", "s_trap", "s_sleep", "s_sendmsg",
                          "s_setreg", "_mode", "gpr_idx"})) {
    return role::other_control;
  }
  if (has_any(operation, {"permute", "swizzle", "permlane"}) || line.mnemonic().ends_with("_dpp")) {
    return role::cross_lane;
  }
  if (contains(operation, "_cmp") || contains(operation, "_bitcmp")) {
    return role::comparison;
  }
  return has_any(operation, {"_mov", "cndmask", "cselect", "lane_b32", "v_swap"})
             ? role::move
             : role::arithmetic;
}

/// The result's type is the first in the name.
std::optional<number_kind> kind_of(const assembly& line, const std::string& operation) {
  const bool is_matrix = operation == "v_mfma" || operation == "v_wmma";
  const bool changes_type = is_matrix || has_any(operation, {"_cvt_", "_dot", "frexp_exp"});
  for (const std::string_view part : split(is_matrix ? line.mnemonic() : operation, "_")) {
    for (const auto& [name, kind] : {std::pair{"f64", number_kind::f64},
                                     {"f32", number_kind::f32},
                                     {"f16", number_kind::f16},
                                     {"bf16", number_kind::bf16}}) {
      if (part == name) {
        return kind;
      }
    }
    if (changes_type && (part.ends_with("8") || part.ends_with("16") || part.ends_with("32"))) {
      return number_kind::integer;
    }
  }
  return std::nullopt;
}

std::optional<int> shift_count_of(const assembly& line, const std::string& operation) {
  const bool counts_first =
      has_any(operation, {"rev_b32", "ashrrev_i32", "v_bfm"}) && line.operands.size() == 3;
  const bool counts_later = has_any(operation, {"v_bfe_", "v_lshl_add_u32", "v_lshl_or"});
  const std::size_t last = contains(operation, "v_bfe_") ? 3 : 2;
  for (std::size_t position = counts_first ? 1 : 2;
       (counts_first && position == 1) || (counts_later && position <= last); ++position) {
    if (line.at(position).is_vector()) {
      return line.at(position).index;
    }
  }
  return std::nullopt;
}

bool extracts_bit_16(const assembly& line, const std::string& operation) {
  const auto is = [&](std::size_t position, i64 value) {
    return line.at(position).kind == operand::form::integer && line.at(position).integer == value;
  };
  return (operation == "v_bfe_u32" && is(2, 16) && is(3, 1)) ||
         (operation == "s_bfe_u32" && is(2, 1 << 16 | 16));
}

std::optional<int> fixed_lane_of(const assembly& line, const std::string& operation) {
  if (has_any(operation, {"readlane", "writelane"}) && line.at(2).kind == operand::form::integer) {
    return static_cast<u8>(line.at(2).integer);
  }
  return std::nullopt;
}

std::size_t result_count(const assembly& line, const std::string& operation, role does) {
  const std::string& name = line.mnemonic();
  switch (does) {
    case role::store:
    case role::other_control:
      return 0;
    case role::jump:
      return operation == "s_swappc_b64" ? 1 : 0;
    case role::comparison:
      return name.starts_with("s_") || (contains(name, "cmpx") && line.operands.size() == 2) ? 0
                                                                                             : 1;
    case role::atomic:
    case role::exchange:
    case role::compare_and_swap:
      return contains(name, "_rtn_") || (!name.starts_with("ds_") && line.operands.size() > 2 &&
                                         line.at(2).is_vector())
                 ? 1
                 : 0;
    default:
      return has_any(operation, {"_co_", "div_scale", "mad_u64", "mad_i64"}) ? 2 : 1;
  }
}

}  // namespace

footprint footprint::of(const assembly& line, const std::string& operation) {
  footprint made{
      .does = role_of(line, operation),
      .produces = kind_of(line, operation),
      .accumulates =
          has_any(operation, {"mac_", "acc_", "c_i32_", "s_addk", "s_mulk", "s_bitset", "s_cmov"}),
      .is_indexed = contains(operation, "movrel"),
      .reads_scc = has_any(operation, {"_scc", "s_cselect", "s_cmov", "s_addc", "s_subb"}),
      .reads_first_lane = contains(operation, "readfirstlane"),
      .counts_lanes_below = contains(operation, "mbcnt"),
      .takes_bit_16 = extracts_bit_16(line, operation),
      .fixed_lane = fixed_lane_of(line, operation),
      .shift_count = shift_count_of(line, operation),
      .operands = {},
      .scalars = {}};
  const std::size_t results = result_count(line, operation, made.does);
  const std::size_t address_position = line.mnemonic().starts_with("buffer_") ? 1 : results;
  const bool is_scalar_unit = line.mnemonic().starts_with("s_");
  const bool takes_mask = has_any(operation, {"cndmask", "_co_ci_"});
  const auto touch = [&](int first, int count) {
    for (int index = first; index < first + count; ++index) {
      made.scalars.set(index);
    }
  };

  for (std::size_t position = 0; position < line.operands.size(); ++position) {
    const operand& given = line.operands[position];
    if (given.is_vector() || given.is_scalar()) {
      const bool is_address =
          made.accesses_memory() && (position == address_position || given.is_scalar());
      made.operands.push_back(
          {.first = given.index,
           .count = given.count,
           .is_vector = given.is_vector(),
           .is_result = position < results,
           .is_selector = is_address || (takes_mask && position == results + 2)});
    }
    if (given.is_scalar()) {  // RDNA's disassembler names half of a 64-lane mask.
      touch(given.index, std::max(given.count, is_scalar_unit ? 1 : 2));
    }
  }

  made.writes_scc = is_scalar_unit &&
                    (made.does == role::comparison ||
                     (made.does == role::arithmetic && !made.produces &&
                      !has_any(operation, {"s_mul", "s_ff0", "s_ctz", "s_clz", "s_cls", "s_brev",
                                           "s_sext", "s_pack", "s_bfm", "s_bitset", "s_getpc"})));
  made.writes_exec = has_any(line.mnemonic(), {"cmpx", "saveexec", "wrexec"}) ||
                     (results != 0 && line.at(0).is_scalar() && line.at(0).index == slot::exec);

  touch(slot::m0, 1);
  touch(slot::scc, is_scalar_unit && made.does != role::fresh ? 1 : 0);
  touch(slot::exec, !is_scalar_unit || contains(operation, "exec") ? 2 : 0);
  touch(slot::vcc, has_any(line.mnemonic(), {"dual_cndmask", "div_fmas", "_vcc"}) ? 2 : 0);
  return made;
}

}  // namespace warp::detail::run
