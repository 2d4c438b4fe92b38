#include "gemv/portable/launch.h"

template warp::status warp::detail::launch_portable<warp::fp16>(const gemv_problem&, stream_t);
