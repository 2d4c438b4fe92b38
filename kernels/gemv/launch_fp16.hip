#include "gemv/launch.h"

template warp::status warp::detail::launch_gemv<warp::fp16>(const gemv_problem&, stream_t);
