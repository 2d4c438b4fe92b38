// Forgets the other 64-lane chips.
#pragma once

#if defined(__gfx90a__) || defined(__gfx942__)
#define MY_WIDTH 64
#else
#define MY_WIDTH 32
#endif
