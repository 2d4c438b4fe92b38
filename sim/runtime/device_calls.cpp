// The calls that kernels make, handed to the block that is running.
#include <hip/hip_runtime.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "block.h"
#include "positions.h"
#include "reports.h"

namespace warp::sim::detail {
namespace {

/// A GPU compiler would have refused the call; a host compiler cannot tell.
block_runner& running_block(call_site site) {
  block_runner* const block = block_runner::current();
  if (block == nullptr) {
    std::fprintf(stderr, "%s:%d: error: warpsafe: host code called a device function\n", site.file,
                 site.line);
    std::abort();
  }
  return *block;
}

}  // namespace

const exchange& collective(const request& part) noexcept {
  return running_block(part.site).collective(part);
}

barrier_count barrier(bool predicate, call_site site) noexcept {
  return running_block(site).barrier(predicate, site);
}

int lane() noexcept {
  const int thread = running_block(call_site::here()).running_thread();
  return thread & (warpSize - 1);
}

void converge() noexcept {
  if (block_runner* const block = block_runner::current()) {
    block->step();
  }
}

void note_idle_atomic() {
  if (block_runner* const block = block_runner::current()) {
    block->note_idle_atomic();
  }
}

void trap(call_site site) {
  block_runner& block = running_block(site);
  report({fault::trap, site, block.running_thread(), "no trap", "a trap, which ends the launch"},
         innermost_frame);
  block.refuse(hipSuccess, {});
}

bool enter_kernel(const kernel_facts& kernel) {
  block_runner* const block = block_runner::current();
  if (block != nullptr) {
    block->enter(kernel);
  }
  return block != nullptr;
}

}  // namespace warp::sim::detail

long long clock64() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
