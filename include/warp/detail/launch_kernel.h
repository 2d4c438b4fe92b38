// What differs between the vendors in launching a kernel. The simulator takes HIP's side.
#pragma once

#include <warp/backend.h>

#ifdef WARPSAFE_BACKEND_CUDA
#include <warp/detail/backend/cuda_launch.h>
#else
#include <warp/detail/backend/hip_launch.h>
#endif
