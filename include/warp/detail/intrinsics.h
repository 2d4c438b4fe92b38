// What differs between the vendors in device code. The simulator takes HIP's side.
#pragma once

#include <warp/backend.h>

#ifdef WARPSAFE_BACKEND_CUDA
#include <warp/detail/backend/cuda.h>
#else
#include <warp/detail/backend/hip.h>
#endif
