#include <hip/hip_runtime.h>

#include <vector>

#ifdef __GFX9__
#define WIDTH 64
#else
#define WIDTH 32
#endif
#define THREADS (4 * WIDTH)
constexpr int alias = WIDTH;

constexpr int lanes_here() {
#if defined(__GFX8__) || defined(__GFX9__)
  return 64;
#else
  return 32;
#endif
}

__host__ __device__ inline int lanes_at_run_time() {
#ifdef __HIP_DEVICE_COMPILE__
  return warpSize;
#else
  return 32;  // [host-device]
#endif
}

int ask();
template <int Lanes>
__global__ void typed(int* out) { out[threadIdx.x / Lanes] = 1; }
__global__ void plain(int* out) { out[threadIdx.x / WIDTH] = lanes_here() + alias; }

void block_through_macro(int* out) {
  plain<<<1, THREADS>>>(out);  // [host-device] THREADS => 256
}

void grid_through_helper(int* out, int rows) {
  const auto blocks = [&](int lanes) { return (rows * lanes + 127) / 128; };
  hipLaunchKernelGGL(plain, dim3(blocks(alias)), dim3(128), 0, nullptr, out);  // [host-device] alias => ask()
}

void template_argument(int* out) {
  typed<lanes_here()><<<1, 128>>>(out);  // [host-device] lanes_here() => 32
}

void choice_of_grid(int* out, int rows) {
  int blocks = (rows + 3) / 4;
  if (WIDTH == 64) {  // [host-device] WIDTH => ask()
    blocks = (rows + 1) / 2;
  }
  plain<<<blocks, 128>>>(out);
}

void sizes(int** out) {
  (void)hipMalloc(out, WIDTH * sizeof(int));  // [host-device] WIDTH => ask()
  const std::vector<int> slots(256 / alias);  // [host-device] alias => ask()
}

void function_of_both_sides(int* out) {
  plain<<<1, 2 * lanes_at_run_time()>>>(out);  // lanes_at_run_time() => ask()
}

void assignment_under_a_test(int* out) {
  int threads = 128;  // [host-device]
#if WIDTH == 64  // WIDTH == 64 => 0
  threads = 256;
#endif
  plain<<<1, threads>>>(out);
}

struct table {
  int slots[WIDTH];  // WIDTH => 64
};
__global__ void takes(table /*given*/) {}
void layout_of_an_argument(const table& given) { takes<<<1, 64>>>(given); }  // [host-device]

struct plan {
  plan();
  int threads;
};
plan::plan() : threads(4 * WIDTH) {}  // [host-device] WIDTH => ask()

__host__ __device__ int2 never_called_by_the_host() { return make_int2(WIDTH, 0); }
void only_printed() { printf("%d\n", WIDTH); }
