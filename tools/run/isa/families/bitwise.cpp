// Moves, logic, shifts and bit fields, in the scalar and vector units.
#include "run/isa/lanewise.h"
#include "run/isa/scalar.h"

namespace warp::detail::run {
namespace {

template <class T>
using signed_of = std::make_signed_t<T>;

template <class T>
constexpr T low_bits(u32 count) {
  return count >= width_of<T> ? static_cast<T>(~T{0}) : static_cast<T>((T{1} << count) - 1);
}

template <class T>
constexpr auto move = [](T a) -> T { return a; };
template <class T>
constexpr auto bit_not = [](T a) -> T { return ~a; };
template <class T>
constexpr auto bit_and = [](T a, T b) -> T { return a & b; };
template <class T>
constexpr auto bit_or = [](T a, T b) -> T { return a | b; };
template <class T>
constexpr auto bit_xor = [](T a, T b) -> T { return a ^ b; };
template <class T>
constexpr auto bit_xnor = [](T a, T b) -> T { return ~(a ^ b); };

template <class T>
constexpr auto reverse = [](T a) -> T {
  T reversed = 0;
  for (int bit = 0; bit < width_of<T>; ++bit) {
    reversed |= (a >> bit & 1) << (width_of<T> - 1 - bit);
  }
  return reversed;
};

// A search that finds nothing gives -1.
template <class T>
constexpr auto leading_zeros = [](T a) -> i32 { return a == 0 ? -1 : std::countl_zero(a); };
template <class T>
constexpr auto trailing_zeros = [](T a) -> i32 { return a == 0 ? -1 : std::countr_zero(a); };
template <class T>
constexpr auto leading_signs =
    [](signed_of<T> a) -> i32 { return leading_zeros<T>(a < 0 ? ~a : a); };

template <class T>
constexpr auto field_mask = [](u32 count, u32 first) -> T {
  return low_bits<T>(count % width_of<T>) << first % width_of<T>;
};

/// Extends the field's sign if T is signed.
template <class T>
T extract(T value, u32 first, u32 count) {
  using bits = std::make_unsigned_t<T>;
  const u32 unused = width_of<T> - std::min<u32>(count, width_of<T>);
  const auto shifted = static_cast<bits>(value >> first % width_of<T>);
  return count == 0 ? 0 : static_cast<T>(shifted << unused % width_of<T>) >> unused % width_of<T>;
}

/// `operation` of a source and EXEC goes into EXEC. The result register gets EXEC before or after.
template <class T, class Operation>
void exec_operation(instruction_set& set, const std::string& name, Operation /*stateless*/,
                    bool saves_old) {
  set.add(name, [saves_old](assembly& line) {
    const scalar_operands bound = bind_scalar_operands(line, true, {type_of<T>()}, {});
    return action([bound, saves_old](wave& w) {
      const T old = read_unaligned<T>(&w.s[slot::exec]);
      const T changed = Operation{}(bound.sources[0].read<T>(w), old);
      write_scalar(w, bound.result, saves_old ? old : changed);
      write_scalar(w, slot::exec, changed);
      w.set_scc(changed != 0);
    });
  });
}

template <class T>
void define_scalar_logic(instruction_set& set) {
  const auto saving = [&](const std::string& name, auto operation) {
    exec_operation<T>(set, of<T>("s_" + name + "_saveexec_b#"), operation, true);
  };
  const auto logic = [&](const std::string& name, auto operation) {
    scalar(set, of<T>("s_" + name + "_b#"), sets_scc(operation));
    saving(name, operation);
  };
  constexpr auto and_not0 = [](T a, T b) -> T { return ~a & b; };
  constexpr auto and_not1 = [](T a, T b) -> T { return a & ~b; };
  logic("and", bit_and<T>);
  logic("or", bit_or<T>);
  logic("xor", bit_xor<T>);
  logic("xnor", bit_xnor<T>);
  logic("nand", [](T a, T b) -> T { return ~(a & b); });
  logic("nor", [](T a, T b) -> T { return ~(a | b); });
  logic("and_not1", and_not1);
  logic("or_not1", [](T a, T b) -> T { return a | ~b; });
  saving("and_not0", and_not0);
  saving("or_not0", [](T a, T b) -> T { return ~a | b; });
  exec_operation<T>(set, of<T>("s_and_not0_wrexec_b#"), and_not0, false);
  exec_operation<T>(set, of<T>("s_and_not1_wrexec_b#"), and_not1, false);
  scalar(set, of<T>("s_not_b#"), sets_scc(bit_not<T>));
}

template <class T>
void define_scalar_bits(instruction_set& set) {
  using S = signed_of<T>;
  static constexpr u32 width = width_of<T>;
  constexpr scalar_rules in_place{.accumulates = true};
  define_scalar_logic<T>(set);

  scalar(set, of<T>("s_mov_b#"), move<T>);
  scalar(set, of<T>("s_cselect_b#"), [](T a, T b, bool scc) { return scc ? a : b; });
  scalar(set, of<T>("s_cmov_b#"), [](T a, bool scc, T old) { return scc ? a : old; }, in_place);

  scalar(set, of<T>("s_lshl_b#"), sets_scc([](T a, u32 by) -> T { return a << by % width; }));
  scalar(set, of<T>("s_lshr_b#"), sets_scc([](T a, u32 by) -> T { return a >> by % width; }));
  scalar(set, of<S>("s_ashr_%"), sets_scc([](S a, u32 by) -> S { return a >> by % width; }));

  scalar(set, of<T>("s_bfm_b#"), field_mask<T>);
  scalar(set, of<T>("s_bfe_%"),
         sets_scc([](T a, u32 b) { return extract(a, b, bit_field(b, 16, 7)); }));
  scalar(set, of<S>("s_bfe_%"),
         sets_scc([](S a, u32 b) { return extract(a, b, bit_field(b, 16, 7)); }));
  scalar(
      set, of<T>("s_bitset0_b#"), [](u32 bit, T old) -> T { return old & ~(T{1} << bit % width); },
      in_place);
  scalar(
      set, of<T>("s_bitset1_b#"), [](u32 bit, T old) -> T { return old | T{1} << bit % width; },
      in_place);
  scalar(set, of<T>("s_bitcmp0_b#"), [](T a, u32 bit) { return (a >> bit % width & 1) == 0; });
  scalar(set, of<T>("s_bitcmp1_b#"), [](T a, u32 bit) { return (a >> bit % width & 1) != 0; });

  scalar(set, of<T>("s_brev_b#"), reverse<T>);
  scalar(set, of<T>("s_bcnt0_i32_b#"), sets_scc([](T a) { return std::popcount<T>(~a); }));
  scalar(set, of<T>("s_bcnt1_i32_b#"), sets_scc([](T a) { return std::popcount(a); }));
  scalar(set, of<T>("s_ff0_i32_b#"), [](T a) { return trailing_zeros<T>(~a); });
  scalar(set, of<T>("s_ctz_i32_b#"), trailing_zeros<T>);
  scalar(set, of<T>("s_clz_i32_%"), leading_zeros<T>);
  scalar(set, width == 32 ? "s_cls_i32" : "s_cls_i32_i64", leading_signs<T>);
}

void define_scalar_packing(instruction_set& set) {
  scalar(set, "s_movk_i32", [](i16 constant) -> i32 { return constant; });
  scalar(set, "s_cmovk_i32",
         [](i16 constant, bool scc, i32 old) -> i32 { return scc ? constant : old; },
         {.accumulates = true});
  scalar(set, "s_sext_i32_i8", [](u32 a) { return extract(static_cast<i32>(a), 0, 8); });
  scalar(set, "s_sext_i32_i16", [](u32 a) { return extract(static_cast<i32>(a), 0, 16); });
  scalar(set, "s_pack_ll_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | b << 16; });
  scalar(set, "s_pack_lh_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff0000); });
  scalar(set, "s_pack_hl_b32_b16", [](u32 a, u32 b) { return a >> 16 | b << 16; });
  scalar(set, "s_pack_hh_b32_b16", [](u32 a, u32 b) { return a >> 16 | (b & 0xffff0000); });
}

/// The shift count comes first, hence "rev".
template <class T>
void define_vector_shifts(instruction_set& set) {
  using S = signed_of<T>;
  using count = std::conditional_t<width_of<T> == 16, u16, u32>;
  constexpr auto left = [](count by, T a) -> T { return a << by % width_of<T>; };
  constexpr auto right = [](count by, T a) -> T { return a >> by % width_of<T>; };
  constexpr auto signed_right = [](count by, S a) -> S { return a >> by % width_of<T>; };
  lanewise(set, of<T>("v_lshlrev_b#"), left);
  lanewise(set, of<T>("v_lshrrev_b#"), right);
  lanewise(set, of<S>("v_ashrrev_%"), signed_right);
  if constexpr (width_of<T> == 16) {
    lanewise(set, "v_pk_lshlrev_b16", on_pairs(left));
    lanewise(set, "v_pk_lshrrev_b16", on_pairs(right));
    lanewise(set, "v_pk_ashrrev_i16", on_pairs(signed_right));
  }
}

template <class T>
void define_vector_logic(instruction_set& set) {
  lanewise(set, of<T>("v_mov_b#"), move<T>);
  lanewise(set, of<T>("v_not_b#"), bit_not<T>);
  lanewise(set, of<T>("v_and_b#"), bit_and<T>);
  lanewise(set, of<T>("v_or_b#"), bit_or<T>);
  lanewise(set, of<T>("v_xor_b#"), bit_xor<T>);
  lanewise(set, of<T>("v_cndmask_b#"), [](T a, T b, bool take_b) { return take_b ? b : a; });

  // Any function of three bits, given by its truth table.
  constexpr auto from_table = [](T a, T b, T c, u32 table) -> T {
    const auto by_c = [&](int entry) {
      return choose<u32>(c, fill_if(has_bit(table, entry + 1)), fill_if(has_bit(table, entry)));
    };
    return choose<u32>(a, choose<u32>(b, by_c(6), by_c(4)), choose<u32>(b, by_c(2), by_c(0)));
  };
  set.add(of<T>("v_bitop3_b#"),
          [meaning = meaning_of(from_table, {.keeps_high_half = true})](assembly& line) {
            line.operands.push_back(operand::constant(line.take_number("bitop3").value_or(0)));
            return build_lanewise(line, meaning);
          });
}

/// Each byte of `selectors` chooses a byte of the result: 0 to 7 take one of high:low, 8 to 11
/// spread the sign of one of its 16-bit parts, 12 gives 0x00, and more 0xff. All four are chosen at
/// once.
u32 permute_bytes(u32 high, u32 low, u32 selectors) {
  constexpr u32 ones = 0x01010101;
  const auto where_bit = [](u32 bytes, int bit) {
    const u32 set = bytes >> bit & ones;
    return (set << 8) - set;
  };
  const auto where_at_least = [&](u32 limit) {
    return where_bit(((selectors & 0x7f7f7f7f) + (0x80 - limit) * ones) | selectors, 7);
  };
  const u32 is_sign = where_bit(selectors, 3);
  const u32 index = choose(is_sign, (selectors & 3 * ones) << 1 | ones, selectors);
  const auto pick = [&](u32 word) {
    const auto everywhere = [&](int byte) { return (word >> 8 * byte & 0xff) * ones; };
    const u32 is_odd = where_bit(index, 0);
    return choose(where_bit(index, 1), choose(is_odd, everywhere(3), everywhere(2)),
                  choose(is_odd, everywhere(1), everywhere(0)));
  };
  const u32 picked = choose(where_bit(index, 2), pick(high), pick(low));
  return choose(where_at_least(12), where_at_least(13),
                choose(is_sign, where_bit(picked, 7), picked));
}

u32 funnel_right(u32 high, u32 low, u32 by) { return low >> by | high << 1 << (31 - by); }

void define_vector_fields(instruction_set& set) {
  lanewise(set, "v_xnor_b32", bit_xnor<u32>);
  lanewise(set, "v_or3_b32", [](u32 a, u32 b, u32 c) { return a | b | c; });
  lanewise(set, "v_xor3_b32", [](u32 a, u32 b, u32 c) { return a ^ b ^ c; });
  lanewise(set, "v_and_or_b32", [](u32 a, u32 b, u32 c) { return (a & b) | c; });
  lanewise(set, "v_lshl_or_b32", [](u32 a, u32 by, u32 c) { return a << by % 32 | c; });
  lanewise(set, "v_bfi_b32", [](u32 mask, u32 a, u32 b) { return choose(mask, a, b); });
  lanewise(set, "v_bfm_b32", field_mask<u32>);
  lanewise(set, "v_bfe_u32",
           [](u32 a, u32 first, u32 count) { return extract(a, first, count % 32); });
  lanewise(set, "v_bfe_i32",
           [](i32 a, u32 first, u32 count) { return extract(a, first, count % 32); });
  lanewise(set, "v_alignbit_b32", [](u32 a, u32 b, u16 by) { return funnel_right(a, b, by % 32); });
  lanewise(set, "v_alignbyte_b32",
           [](u32 a, u32 b, u16 by) { return funnel_right(a, b, by % 4 * 8); });
  lanewise(set, "v_perm_b32",
           [](u32 a, u32 b, u32 selectors) { return permute_bytes(a, b, selectors); });

  lanewise(set, "v_bfrev_b32", reverse<u32>);
  lanewise(set, "v_bcnt_u32_b32", [](u32 a, u32 b) { return std::popcount(a) + b; });
  lanewise(set, "v_clz_i32_u32", leading_zeros<u32>);
  lanewise(set, "v_ctz_i32_b32", trailing_zeros<u32>);
  lanewise(set, "v_cls_i32", leading_signs<u32>);

  lanewise(set, "v_mov_b64", move<u64>);
  // Both halves come from the low halves of the sources, as op_sel chose them.
  lanewise(set, "v_pk_mov_b32", [](pair<u32> a, pair<u32> b) { return pair<u32>{a.low, b.low}; });
}

}  // namespace

void define_bitwise(instruction_set& set) {
  define_scalar_bits<u32>(set);
  define_scalar_bits<u64>(set);
  define_scalar_packing(set);
  define_vector_shifts<u16>(set);
  define_vector_shifts<u32>(set);
  define_vector_shifts<u64>(set);
  define_vector_logic<u16>(set);
  define_vector_logic<u32>(set);
  define_vector_fields(set);
}

}  // namespace warp::detail::run
