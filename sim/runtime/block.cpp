#include "block.h"

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

#include "hooks.h"
#include "loop_checks.h"
#include "order.h"
#include "shared_memory.h"

__thread uint3 threadIdx;
__thread uint3 blockIdx;
__thread dim3 blockDim;
__thread dim3 gridDim;
__thread int warpSize;

namespace warpsafe_sim {

namespace {

__thread block_runner* current_runner;

/// Steps that a wave may take before the others get a turn, in case it is polling for one of them.
constexpr int steps_per_turn = 1024;
constexpr int steps_per_pause = 32;

bool same_barrier(const gpu_thread& a, const gpu_thread& b) {
  const call_site first = a.part.site;
  const call_site second = b.part.site;
  return first.line == second.line && first.number == second.number &&
         (first.file == second.file || std::strcmp(first.file, second.file) == 0);
}

}  // namespace

block_runner* block_runner::current() { return current_runner; }

outcome block_runner::run(const kernel_launch& launch, std::uint64_t block) {
  current_runner = this;
  launch_ = &launch;
  prepare(block);

  turn_order order(launch.settings.seed, block);
  order.next(lane_order_, launch.lanes);
  const auto wave_count = static_cast<int>(waves_.size());
  std::uint8_t wave_order[max_threads_per_block / min_lanes];
  do {
    order.next(wave_order, wave_count);
    for (bool settled = false; !settled && !outcome_.stopped;) {
      settled = true;
      for (int i = 0; i < wave_count; ++i) {
        settled = run_wave(waves_[wave_order[i]]) && settled;
      }
    }
  } while (!outcome_.stopped && pass_barrier());

  if (!outcome_.stopped) {
    for (wave_state& wave : waves_) {
      wave.settle();
    }
    close_shared_memory(kernel_.site);
  }
  current_runner = nullptr;
  return outcome_;
}

void block_runner::prepare(std::uint64_t block) {
  const dim3 grid = launch_->shape.grid;
  const dim3 size = launch_->shape.block;
  blockIdx = {block % grid.x, block / grid.x % grid.y, block / grid.x / grid.y};
  blockDim = size;
  gridDim = grid;
  warpSize = launch_->lanes;
  kernel_ = kernel_facts(unnamed);

  thread_count_ = 0;
  for (unsigned z = 0; z < size.z; ++z) {
    for (unsigned y = 0; y < size.y; ++y) {
      for (unsigned x = 0; x < size.x; ++x, ++thread_count_) {
        if (thread_count_ == static_cast<int>(threads_.size())) {
          threads_.push_back(std::make_unique<gpu_thread>(run_threads, thread_count_));
        }
        threads_[thread_count_]->index = {x, y, z};
        threads_[thread_count_]->where.clear();
        threads_[thread_count_]->turns_left = turns_per_pause;
        threads_[thread_count_]->has_voted_apart = false;
      }
    }
  }
  waves_.clear();
  for (int first = 0; first < thread_count_; first += warpSize) {
    waves_.emplace_back(&threads_[first], std::min(warpSize, thread_count_ - first));
  }
  open_shared_memory(launch_->shape.shared_bytes);
}

void block_runner::run_ready_lanes(wave_state& wave) {
  for (const std::uint8_t* lane = lane_order_; wave.ready != 0 && !outcome_.stopped; ++lane) {
    const std::uint64_t bit = lane_bit(*lane);
    if ((wave.ready & bit) == 0) {
      continue;
    }
    wave.ready &= ~bit;
    gpu_thread& thread = wave[*lane];
    running_ = &thread;
    threadIdx = thread.index;
    traced_thread = &thread;
    thread.stack.resume();
    traced_thread = nullptr;
    wave.waiting |= thread.waiting < state::at_barrier ? bit : 0;
    wave.at_barrier |= thread.waiting == state::at_barrier ? bit : 0;
  }
  running_ = nullptr;
}

/// True once each lane is at a barrier or has returned.
bool block_runner::run_wave(wave_state& wave) {
  for (int steps = 0; steps < steps_per_turn;) {
    run_ready_lanes(wave);
    if (wave.waiting == 0 || outcome_.stopped) {
      return true;
    }
    wave.ready = wave.hindmost();
    wave.waiting &= ~wave.ready;
    if (wave[lowest_lane(wave.ready)].waiting == state::at_collective) {
      wave.resolve(wave.ready, exchange_);
      if (wave.ready != wave.all) {
        note_vote(wave, wave.ready);
      }
      if (wave.has_routes) {
        check_routes(wave, wave.ready);
      }
    } else {
      steps += wave[lowest_lane(wave.ready)].waiting == state::in_loop ? steps_per_pause : 1;
    }
  }
  std::this_thread::yield();
  return false;
}

/// Lets the waiting threads go on, as hardware does even if others are missing. False if none wait.
bool block_runner::pass_barrier() {
  const gpu_thread* first = nullptr;
  const gpu_thread* elsewhere = nullptr;
  const gpu_thread* finished = nullptr;
  int together = 0;
  barrier_ = {};
  for (int number = 0; number < thread_count_; ++number) {
    const gpu_thread& thread = *threads_[number];
    if (thread.waiting == state::finished) {
      finished = finished != nullptr ? finished : &thread;
      continue;
    }
    first = first != nullptr ? first : &thread;
    ++barrier_.arrived;
    barrier_.agreed += static_cast<int>(thread.part.value);
    if (same_barrier(thread, *first)) {
      ++together;
    } else if (elsewhere == nullptr) {
      elsewhere = &thread;
    }
  }
  if (first == nullptr) {
    return false;
  }

  const auto report_absent = [&](fault_kind kind, const gpu_thread& absent,
                                 const std::string& doing) {
    report({kind, first->part.site, absent.number, format("all %d threads", thread_count_),
            format("%d; this thread %s", together, doing.c_str())},
           &first->where);
  };
  if (elsewhere != nullptr) {
    report_absent(fault::split_barrier, *elsewhere,
                  format("waits at %s:%d", elsewhere->part.site.file, elsewhere->part.site.line));
  }
  if (finished != nullptr) {
    report_absent(fault::missed_barrier, *finished, "has left the kernel");
  }
  for (wave_state& wave : waves_) {
    wave.ready = std::exchange(wave.at_barrier, 0);
  }
  return true;
}

void block_runner::run_threads() {
  // A fiber stays with its runner, but may wake on another host thread for the next grid.
  block_runner& runner = *current_runner;
  for (;;) {
    runner.launch_->thread.run(runner.launch_->thread.closure.get());
    runner.wait(state::finished);
  }
}

void block_runner::wait(state reason) {
  running_->waiting = reason;
  running_->stack.suspend();
}

void block_runner::enter(const kernel_facts& kernel) {
  kernel_ = kernel;
  if (static_cast<std::size_t>(thread_count_) > kernel.max_threads) {
    const untraced own_work;
    refuse(hipErrorLaunchFailure,
           format("the block has %d threads, and the kernel's __launch_bounds__ allow %zu",
                  thread_count_, kernel.max_threads));
  }
}

const exchange& block_runner::collective(const request& part) {
  running_->part = part;
  wait(state::at_collective);
  return exchange_;
}

barrier_count block_runner::barrier(bool predicate, call_site site) {
  running_->part.site = site;
  running_->part.value = predicate ? 1 : 0;
  wait(state::at_barrier);
  return barrier_;
}

void block_runner::pause(state reason) {
  running_->part.site = {};
  wait(reason);
}

void block_runner::refuse(hipError_t error, std::string reason) {
  outcome_ = {true, error, std::move(reason)};
  for (;;) {
    wait(state::finished);
  }
}

}  // namespace warpsafe_sim
