#include "block.h"

#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstring>

#include "fiber.h"

namespace warp::sim::detail {
namespace {

enum class state : std::uint8_t { ready, at_ballot, at_shuffle, at_barrier, finished };

[[noreturn]] void run_kernels();

}  // namespace

struct gpu_thread {
  explicit gpu_thread(std::size_t index) : stack(run_kernels, index) {}

  void wait(state reason) {
    waiting = reason;
    stack.suspend();
  }

  fiber stack;
  dim3 position;
  int lane = 0;
  state waiting = state::finished;
  call_site site{};
  int source_lane = 0;
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

namespace {

thread_local gpu_thread* running = nullptr;
thread_local const kernel_launch* current_launch = nullptr;
thread_local void* current_shared = nullptr;

void run_kernels() {
  // A fiber may wake on another host thread, so no thread-local address may be kept across a wait.
  const auto run_once = []() __attribute__((noinline)) {
    current_launch->thread();
    running->wait(state::finished);
  };
  for (;;) {
    run_once();
  }
}

std::uint64_t join_collective(state kind, std::uint64_t value, int source_lane, call_site site) {
  gpu_thread& self = *running;
  self.sent = value;
  self.source_lane = source_lane;
  self.site = site;
  self.wait(kind);
  return self.received;
}

bool in_collective(const gpu_thread& thread) {
  return thread.waiting == state::at_ballot || thread.waiting == state::at_shuffle;
}

bool same_collective(const gpu_thread& a, const gpu_thread& b) {
  return a.waiting == b.waiting && a.site.line == b.site.line &&
         (a.site.file == b.site.file || std::strcmp(a.site.file, b.site.file) == 0);
}

std::string describe(const gpu_thread& thread, const std::string& problem) {
  return std::string(thread.site.file) + ':' + std::to_string(thread.site.line) + ": block (" +
         std::to_string(blockIdx.x) + ", " + std::to_string(blockIdx.y) + ", " +
         std::to_string(blockIdx.z) + "), lane " + std::to_string(thread.lane) + ' ' + problem;
}

}  // namespace

std::uint64_t ballot(bool predicate, call_site site) {
  return join_collective(state::at_ballot, predicate ? 1 : 0, 0, site);
}

std::uint64_t shuffle(std::uint64_t value, int source_lane, call_site site) {
  return join_collective(state::at_shuffle, value, source_lane, site);
}

void barrier() { running->wait(state::at_barrier); }
int lane() { return running->lane; }
void* dynamic_shared_memory() { return current_shared; }

block_runner::block_runner() = default;
block_runner::~block_runner() = default;

std::string block_runner::run(const kernel_launch& launch, dim3 index) {
  const dim3 block = launch.shape.block;
  const unsigned count = block.x * block.y * block.z;
  const auto lanes = static_cast<unsigned>(launch.lanes);
  while (threads_.size() < count) {
    threads_.push_back(std::make_unique<gpu_thread>(threads_.size()));
  }
  for (unsigned i = 0; i < count; ++i) {
    threads_[i]->position = {i % block.x, i / block.x % block.y, i / block.x / block.y};
    threads_[i]->lane = static_cast<int>(i % lanes);
    threads_[i]->waiting = state::ready;
  }

  // An allocation of the exact size lets ASan see an overrun. All ones is a NaN in every format.
  std::vector<unsigned char> shared(launch.shape.shared_bytes, 0xff);
  current_shared = shared.data();
  current_launch = &launch;
  blockIdx = index;
  blockDim = block;
  gridDim = launch.shape.grid;
  warpSize = launch.lanes;

  for (bool unfinished = true; unfinished;) {
    for (unsigned first = 0; first < count; first += lanes) {
      if (std::string fault = run_wave(first, std::min(lanes, count - first)); !fault.empty()) {
        return fault;
      }
    }
    unfinished = false;
    for (unsigned i = 0; i < count; ++i) {
      if (threads_[i]->waiting == state::at_barrier) {
        threads_[i]->waiting = state::ready;
        unfinished = true;
      }
    }
  }
  return {};
}

/// Runs a wave until each of its lanes is at a barrier or has returned.
std::string block_runner::run_wave(std::size_t first, std::size_t count) {
  const std::unique_ptr<gpu_thread>* const wave = &threads_[first];
  for (;;) {
    const gpu_thread* leader = nullptr;
    std::uint64_t votes = 0;
    for (std::size_t i = 0; i < count; ++i) {
      gpu_thread& thread = *wave[i];
      if (thread.waiting == state::ready) {
        running = &thread;
        threadIdx = thread.position;
        thread.stack.resume();
      }
      if (in_collective(thread)) {
        leader = leader == nullptr ? &thread : leader;
        votes |= (thread.sent & 1U) << i;
      }
    }
    if (leader == nullptr) {
      return {};
    }

    for (std::size_t i = 0; i < count; ++i) {
      gpu_thread& thread = *wave[i];
      if (thread.waiting == state::finished) {
        continue;
      }
      if (!same_collective(thread, *leader)) {
        return describe(*leader, "votes or shuffles while lane " + std::to_string(i) +
                                     " is elsewhere; the simulator needs every live lane there");
      }
      const auto source = static_cast<std::size_t>(thread.source_lane);
      if (thread.waiting == state::at_ballot) {
        thread.received = votes;
      } else if (source < count && in_collective(*wave[source])) {
        thread.received = wave[source]->sent;
      } else {
        return describe(thread, "reads inactive lane " + std::to_string(thread.source_lane) +
                                    "; keep every lane alive until after the shuffle");
      }
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (in_collective(*wave[i])) {
        wave[i]->waiting = state::ready;
      }
    }
  }
}

}  // namespace warp::sim::detail
