#include "gemv/tiled/launch.h"

template warp::status warp::detail::launch_tiled<warp::bf16>(const gemv_problem&, const device&,
                                                             stream_t);
