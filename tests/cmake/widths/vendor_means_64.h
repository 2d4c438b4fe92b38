// Takes AMD to mean 64 lanes.
#pragma once

#ifdef __HIP_PLATFORM_AMD__
#define MY_WIDTH 64
#else
#define MY_WIDTH 32
#endif
