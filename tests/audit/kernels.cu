// Sound kernels in namespace SPACE, and the faults that FAULT_* select.
#ifdef __HIP__
// HIP's headers would be most of the tests' time.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(threads) __attribute__((amdgpu_flat_work_group_size(1, threads)))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void*, dim3, dim3, void**, unsigned long, struct stream*);
#endif

#if defined(__GFX9__) || __CUDA_ARCH__ == 800
#define WIDTH 64
#else
#define WIDTH 32
#endif

namespace SPACE {

template <int Count>
__global__ void __launch_bounds__(256) tiled(int* data) {
  __shared__ volatile int tile[Count];
  tile[data[0]] = 1;
  data[0] = tile[data[1]];
}
template __global__ void tiled<100>(int*);

__global__ void spills(int* data) {
  volatile int local[100];
  local[data[0]] = 1;
  data[0] = local[data[1]];
}

// None of these is a fault, though each leaves a mangled name on one side only.
__device__ int variable;
extern const char* const for_dlsym;
const char* const for_dlsym = "_ZN5other4loadEPi";
#ifdef __GFX9__
template __global__ void tiled<7>(int*);
#endif

#ifdef FAULT_TEMPLATE
template __global__ void tiled<WIDTH>(int*);
#endif

#if defined(FAULT_NAME) && WIDTH == 64
__global__ void wide(float*) {}
#elif defined(FAULT_NAME)
__global__ void narrow(float*) {}
#endif

#if defined(FAULT_ABSENT) && WIDTH == 32
extern "C" __global__ void only_narrow(char*) {}
#endif

}  // namespace SPACE

#ifdef WITH_MAIN
static __global__ void hidden(int* /*data*/) {}
int main() { hidden<<<1, 1>>>(nullptr); }
#endif
