#include "gemv/launch.h"

template warp::status warp::detail::launch_gemv<warp::bf16>(const gemv_problem&, stream_t);
