// The calls that kernels make, handed to the block that is running.
#include <hip/hip_runtime.h>

#include <chrono>

#include "block.h"
#include "hooks.h"
#include "reports.h"

namespace warpsafe_sim {
namespace {

block_runner& running_block(call_site site) {
  block_runner* const block = block_runner::current();
  if (block == nullptr) {
    abort_at(site, "host code called a device function");
  }
  return *block;
}

/// Also ends the thread's path at the call whose frame this is.
block_runner& arrive(call_site site, const frame_record* frame) {
  block_runner& block = running_block(site);
  traced_thread->where.call(frame);
  return block;
}

}  // namespace

[[gnu::noinline]] const exchange& collective(const request& part) noexcept {
  return arrive(part.site, WARPSAFE_SIM_FRAME).collective(part);
}

[[gnu::noinline]] barrier_count barrier(bool predicate, call_site site) noexcept {
  return arrive(site, WARPSAFE_SIM_FRAME).barrier(predicate, site);
}

int lane() noexcept {
  const int thread = running_block(call_site::here()).running_thread();
  return thread & (warpSize - 1);
}

[[gnu::noinline]] void converge() noexcept {
  if (block_runner::current() != nullptr) {
    arrive({}, WARPSAFE_SIM_FRAME).pause(state::at_step);
  }
}

void note_route(route taken, bool is_inner_loop) noexcept {
  if (traced_thread != nullptr) {
    traced_thread->where.note_route(std::uint64_t{taken.inner_turns} << 32 | taken.last_test,
                                    is_inner_loop);
    block_runner::current()->running_wave().has_routes = true;
  }
}

void trap(call_site site) {
  block_runner& block = arrive(site, WARPSAFE_SIM_FRAME);
  const untraced own_work;
  const int thread = block.running_thread();
  report({fault::trap, site, thread, "no trap", "a trap, which ends the launch"},
         &block.thread(thread).where);
  block.refuse(hipSuccess, {});
}

void refuse_tile(unsigned size, call_site site) {
  block_runner& block = arrive(site, WARPSAFE_SIM_FRAME);
  const untraced own_work;
  const int thread = block.running_thread();
  report({fault::wide_tile, site, thread,
          format("a tile of at most %d lanes, the width of this wave", warpSize),
          format("a tile of %u", size)},
         &block.thread(thread).where);
  block.refuse(hipSuccess, {});
}

bool enter_kernel(const kernel_facts& kernel) {
  block_runner* const block = block_runner::current();
  if (block != nullptr) {
    block->enter(kernel);
  }
  return block != nullptr;
}

}  // namespace warpsafe_sim

long long clock64() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}
