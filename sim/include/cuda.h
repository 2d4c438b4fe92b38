// Programs often include this for nothing but the runtime. The driver API is not simulated.
#pragma once

#include <cuda_runtime.h>

#define CUDA_VERSION CUDART_VERSION
