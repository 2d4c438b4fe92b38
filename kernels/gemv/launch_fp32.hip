#include "gemv/launch.h"

template warp::status warp::detail::launch_gemv<float>(const gemv_problem&, stream_t);
