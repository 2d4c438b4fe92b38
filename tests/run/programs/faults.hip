// Faults that do not depend on the width. A comment with a scenario's name marks its line.
#include <cassert>

#include "scenario.h"

namespace {

__global__ void store_at(int* values, long index) {
  values[index + threadIdx.x] = 7;  // store
}

__global__ void load_at(const int* values, int* out) {
  out[threadIdx.x] = values[2 * threadIdx.x];  // load_past_the_end
}

__global__ void load_uniform(const int* __restrict__ values, int* __restrict__ out, int index) {
  out[threadIdx.x] = values[index];  // uniform_load_past_the_end
}

__device__ __attribute__((noinline)) void count_in(int* counter) {
  atomicAdd(counter, 1);  // atomic_past_the_end misaligned_atomic
}

__global__ void count_at(char* bytes, int offset) {
  count_in(reinterpret_cast<int*>(bytes + offset + 4 * threadIdx.x));  // caller
  bytes[0] = 1;
}

__global__ void index_the_stack(int* out, int index) {
  volatile int local[32] = {};
  local[index + threadIdx.x] = 1;  // outside_the_stack
  *out = local[0];
}

__global__ void check(int value) {
  assert(value == 1);  // failed_assert
}

__global__ void trap_if(int value) {
  if (value == 0) {
    __builtin_trap();  // trap
  }
}

__global__ void call(void (*function)(), int* out) {
  function();  // bad_function_pointer
  *out = 1;
}

__global__ void cube_face(float* values) {
  values[0] = __builtin_amdgcn_cubeid(values[0], values[1], values[2]);  // unmodelled_instruction
}

__global__ void spin(const volatile int* flag) {
  while (*flag == 0) {
  }
}

int finish() {
  must(hipDeviceSynchronize());
  std::puts("finished");
  return 0;
}

template <class... Parameters, class... Arguments>
int run(void (*kernel)(Parameters...), Arguments... arguments) {
  kernel<<<1, 64>>>(arguments...);
  return finish();
}

int after_free() {
  int* const values = zeros(64);
  store_at<<<1, 64>>>(values, 0);
  must(hipFree(values));
  return run(store_at, values, 0);
}

int host_memory() {
  std::vector<int> values(64);
  run(store_at, values.data(), 0);
  return count_wrong(values.data(), 64, [](int) { return 0; });
}

int unmodelled_call() {
  hipIpcMemHandle_t handle{};
  must(hipIpcGetMemHandle(&handle, zeros(64)));
  return finish();
}

int endless() {
  int* flag =
      nullptr;  // The host could still set it, so the runner cannot know that it never will.
  must(hipHostMalloc(&flag, sizeof(int)));
  *flag = 0;
  spin<<<4, 64>>>(flag);
  std::puts("started");
  std::fflush(stdout);
  return finish();
}

char* bytes() { return to_device(std::vector<char>(400)); }

}  // namespace

int main(int count, char** words) {
  return run_scenario(
      count, words,
      {{"store_past_the_end", [] { return run(store_at, zeros(100), 40); }},
       {"store_before_the_start", [] { return run(store_at, zeros(100), -1); }},
       {"load_past_the_end", [] { return run(load_at, zeros(100), zeros(64)); }},
       {"uniform_load_past_the_end", [] { return run(load_uniform, zeros(100), zeros(64), 100); }},
       {"atomic_past_the_end", [] { return run(count_at, bytes(), 200); }},
       {"misaligned_atomic", [] { return run(count_at, bytes(), 2); }},
       {"after_free", after_free},
       {"null_pointer", [] { return run(store_at, nullptr, 0); }},
       {"wild_pointer", [] { return run(store_at, zeros(1), 0x1234567812345678); }},
       {"host_memory", host_memory},
       {"outside_the_stack", [] { return run(index_the_stack, zeros(1), 100000); }},
       {"failed_assert", [] { return run(check, 0); }},
       {"trap", [] { return run(trap_if, 0); }},
       {"bad_function_pointer",
        [] { return run(call, +[] { std::puts("ran on the host"); }, zeros(1)); }},
       {"unmodelled_instruction", [] { return run(cube_face, to_device(std::vector<float>(3))); }},
       {"unmodelled_call", unmodelled_call},
       {"endless", endless}});
}
