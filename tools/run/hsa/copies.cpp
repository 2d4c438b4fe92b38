// The copy engines. Each works in order, which HIP relies on.
#include <map>
#include <vector>

#include "run/hsa/signals.h"
#include "run/hsa/tracing.h"
#include "run/machine/clock.h"

using namespace warp::detail::run;

namespace {

struct copy {
  std::function<void()> run;
  std::vector<hsa_signal_t> dependencies;
  hsa_signal_t done;
};

class engine {
 public:
  engine() {
    start_thread([this] {
      for (;;) {
        run_next();
      }
    });
  }

  void submit(copy work) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(std::move(work));
    submitted_.notify_one();
  }

 private:
  void run_next() {
    std::unique_lock lock(mutex_);
    submitted_.wait(lock, [&] { return !waiting_.empty(); });
    const copy work = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    for (const hsa_signal_t dependency : work.dependencies) {
      wait_until([&] { return hsa_signal_load_scacquire(dependency) == 0; });
    }
    const u64 start = shader_clock();
    work.run();
    complete(work.done, start);
  }

  std::mutex mutex_;
  std::condition_variable submitted_;
  std::deque<copy> waiting_;
};

/// There is an engine for each direction between two agents.
hsa_status_t submit(hsa_agent_t from, hsa_agent_t to, std::function<void()> run,
                    uint32_t dependency_count, const hsa_signal_t* dependencies,
                    hsa_signal_t done) {
  struct engines {
    std::mutex mutex;
    std::map<std::pair<u64, u64>, engine> by_direction;
  };
  auto& all = immortal<engines>();
  const std::scoped_lock lock(all.mutex);
  all.by_direction[{from.handle, to.handle}].submit(
      {.run = std::move(run),
       .dependencies = {dependencies, dependencies + dependency_count},
       .done = done});
  return HSA_STATUS_SUCCESS;
}

void move_bytes(void* to, const void* from, u64 bytes) {
  trace_copy(to, from, bytes);
  std::memmove(to, from, bytes);
}

u8* line_of(const hsa_pitched_ptr_t& memory, const hsa_dim3_t& corner, u64 y, u64 z) {
  return static_cast<u8*>(memory.base) + corner.x + (corner.y + y) * memory.pitch +
         (corner.z + z) * memory.slice;
}

}  // namespace

hsa_status_t hsa_memory_copy(void* dst, const void* src, size_t size) {
  move_bytes(dst, src, size);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void* dst, hsa_agent_t dst_agent, const void* src,
                                       hsa_agent_t src_agent, size_t size, uint32_t num_dep_signals,
                                       const hsa_signal_t* dep_signals,
                                       hsa_signal_t completion_signal) {
  return submit(
      src_agent, dst_agent, [=] { move_bytes(dst, src, size); }, num_dep_signals, dep_signals,
      completion_signal);
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(
    void* dst, hsa_agent_t dst_agent, const void* src, hsa_agent_t src_agent, size_t size,
    uint32_t num_dep_signals, const hsa_signal_t* dep_signals, hsa_signal_t completion_signal,
    hsa_amd_sdma_engine_id_t /*engine_id*/, bool /*force_copy_on_sdma*/) {
  return hsa_amd_memory_async_copy(dst, dst_agent, src, src_agent, size, num_dep_signals,
                                   dep_signals, completion_signal);
}

hsa_status_t hsa_amd_memory_async_copy_rect(
    const hsa_pitched_ptr_t* dst, const hsa_dim3_t* dst_offset, const hsa_pitched_ptr_t* src,
    const hsa_dim3_t* src_offset, const hsa_dim3_t* range, hsa_agent_t copy_agent,
    hsa_amd_copy_direction_t dir, uint32_t num_dep_signals, const hsa_signal_t* dep_signals,
    hsa_signal_t completion_signal) {
  const auto move_lines = [to = *dst, to_corner = *dst_offset, from = *src,
                           from_corner = *src_offset, size = *range] {
    for (u64 z = 0; z < size.z; ++z) {
      for (u64 y = 0; y < size.y; ++y) {
        move_bytes(line_of(to, to_corner, y, z), line_of(from, from_corner, y, z), size.x);
      }
    }
  };
  return submit(dir == hsaHostToDevice ? host_agent : copy_agent,
                dir == hsaDeviceToHost ? host_agent : copy_agent, move_lines, num_dep_signals,
                dep_signals, completion_signal);
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t /*dst_agent*/, hsa_agent_t /*src_agent*/,
                                               uint32_t* engine_ids_mask) {
  return give<u32>(engine_ids_mask, HSA_AMD_SDMA_ENGINE_0);
}

// ROCm 6.4's header does not declare it.
extern "C" hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t dst_agent,
                                                                 hsa_agent_t src_agent,
                                                                 uint32_t* recommended_ids_mask) {
  return hsa_amd_memory_copy_engine_status(dst_agent, src_agent, recommended_ids_mask);
}
