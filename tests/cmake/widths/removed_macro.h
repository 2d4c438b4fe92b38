// Clang 22 has no such macro, so there every target gets 64.
#pragma once

#ifdef __AMDGCN_WAVEFRONT_SIZE
#define MY_WIDTH __AMDGCN_WAVEFRONT_SIZE
#else
#define MY_WIDTH 64
#endif
