// Chooses the fastest collectives that this pass can compile.
#pragma once

#include <warp/backend.h>

#if defined(WARPSAFE_BACKEND_CUDA) && defined(__CUDA_ARCH__)
#include <warp/detail/backend/cuda_collectives.h>
#elif defined(WARPSAFE_BACKEND_HIP) && defined(__HIP__)
// In the host pass too: Clang lists only that pass's headers as a file's dependencies.
#include <warp/detail/backend/hip_collectives.h>
#else
#include <warp/detail/plain_collectives.h>

namespace warp::detail {
template <int Size, int Together, int Lanes>
using collectives = plain_collectives<Size, Together, Lanes>;
}
#endif
