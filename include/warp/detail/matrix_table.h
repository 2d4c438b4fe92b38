// The matrix instructions that warp::matrix_core can use. This table is all that knows them.
#pragma once

// Every one multiplies 16 lines by 16 lines, each `depth` long. The first row that names a target
// serves it; a name matches the targets that start with it. The layouts are in matrix_layouts.h.
// X(name, lanes, depth, layout, targets, fp16 instruction, bf16 instruction, its bf16 element)
// clang-format off
#define WARPSAFE_DETAIL_MATRIX_TABLE(X)                                                 \
  X(mfma_16x16x32, 64, 32, banded_layout, "gfx950",                                     \
    __builtin_amdgcn_mfma_f32_16x16x32_f16,                                             \
    __builtin_amdgcn_mfma_f32_16x16x32_bf16, __bf16)                                    \
  X(mfma_16x16x16, 64, 16, banded_layout, "gfx90a gfx94 gfx9-4-generic",                \
    __builtin_amdgcn_mfma_f32_16x16x16f16,                                              \
    __builtin_amdgcn_mfma_f32_16x16x16bf16_1k, short)                                   \
  X(wmma_gfx11, 32, 16, repeated_layout, "gfx110 gfx115 gfx11-generic",                 \
    __builtin_amdgcn_wmma_f32_16x16x16_f16_w32,                                         \
    __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32, short)                                 \
  X(wmma_gfx12, 32, 16, banded_layout, "gfx120 gfx12-generic",                          \
    __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12,                                   \
    __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12, short)                           \
  X(mma_m16n8k16, 32, 16, quad_layout, "sm_8 sm_9 sm_10 sm_11 sm_12",                   \
    mma_sync,                                                                           \
    mma_sync, short)
// clang-format on
