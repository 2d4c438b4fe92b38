#include "gemv/portable/launch.h"

template warp::status warp::detail::launch_portable<float>(const gemv_problem&, stream_t);
