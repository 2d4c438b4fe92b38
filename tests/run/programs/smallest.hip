// Built in many ways, to try targets, features and flags.
#include "scenario.h"

namespace {

__global__ void count_lanes(const int* /*in*/, int* out) {
  out[threadIdx.x] = __popcll(__builtin_amdgcn_read_exec());
}

}  // namespace

int main(int count, char** words) {
  const int lanes = count > 1 ? std::stoi(words[1]) : device_lanes();
  return run_block(count_lanes, 64, 64, [=](int) { return lanes; });
}
