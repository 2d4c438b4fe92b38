// AMD's data-parallel primitives: an operand read from another lane, with no trip through LDS.
#pragma once

#include <warp/detail/words.h>

#include <cstdint>

namespace warp::detail::dpp {

// Controls, by the lane that lane i reads. A row is 16 lanes.
constexpr int swap_neighbours = 0xb1;   // quad_perm:[1,0,3,2]  i ^ 1
constexpr int swap_pairs = 0x4e;        // quad_perm:[2,3,0,1]  i ^ 2
constexpr int mirror_half_row = 0x141;  // row_half_mirror      i ^ 7
constexpr int mirror_row = 0x140;       // row_mirror           i ^ 15
constexpr int shift_row = 0x110;        // row_shr:n, with n added: i - n, if that is in the row
constexpr int rotate_row = 0x120;       // row_ror:n, with n added: i - n, around the row
// 64-lane targets only.
constexpr int shift_wave = 0x138;         // wave_shr:1           i - 1
constexpr int end_of_lower_row = 0x142;   // row_bcast:15         the last of the row below
constexpr int end_of_lower_half = 0x143;  // row_bcast:31         31, in the upper half

// Row masks: bit r lets row r read.
constexpr int every_row = 0b1111;
constexpr int odd_rows = 0b1010;
constexpr int upper_rows = 0b1100;

constexpr int every_bank = 0b1111;

/// A lane without an active source gets zero bits. This form folds into any instruction.
template <int Control, class T>
__device__ T read(const T& value) {
  return move_words(value, [](int word) {
    return __builtin_amdgcn_update_dpp(0, word, Control, every_row, every_bank, true);
  });
}

/// A lane without a source, or outside `Rows`, gets `fallback`. This form folds into an
/// instruction whose identity the fallback is.
template <int Control, int Rows, class T>
__device__ T read_or(const T& fallback, const T& value) {
  return move_words(value, fallback, [](int word, int old) {
    return __builtin_amdgcn_update_dpp(old, word, Control, Rows, every_bank, false);
  });
}

/// Keeps a read out of the instruction that uses it. For RDNA 3 and 4, Clang 22 also folds one into
/// 64-bit shifts and multiply-adds, which have no DPP form, and emits the invalid instruction
/// without a word (fixed by llvm/llvm-project#222216).
template <class T>
__device__ T unfolded(const T& moved) {
#if defined(__GFX11__) || defined(__GFX12__)
  return move_words(moved, [](int word) {
    asm("" : "+v"(word));
    return word;
  });
#else
  return moved;
#endif
}

/// Reads the last lane of the other row, in each pair of rows.
template <class T>
__device__ T read_other_row(const T& value) {
  return move_words(value, [](int word) {
#if __has_builtin(__builtin_amdgcn_permlanex16)
    constexpr unsigned lane_15_for_all = 0xffffffffU;
    return __builtin_amdgcn_permlanex16(word, word, lane_15_for_all, lane_15_for_all, true, false);
#else
    constexpr int or_15_xor_16 = 0x1f | 15 << 5 | 16 << 10;  // Five bits each: and, or, xor.
    return __builtin_amdgcn_ds_swizzle(word, or_15_xor_16);
#endif
  });
}

}  // namespace warp::detail::dpp
