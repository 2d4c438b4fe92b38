// Each queue has a thread that takes its packets in order.
#include <hsa/amd_hsa_queue.h>

#include <algorithm>
#include <atomic>

#include "run/hsa/executables.h"
#include "run/hsa/signals.h"
#include "run/machine/apertures.h"
#include "run/machine/block_memory.h"
#include "run/machine/clock.h"
#include "run/machine/dispatch.h"

using namespace warp::detail::run;

namespace {

constexpr u64 packet_bytes = sizeof(hsa_kernel_dispatch_packet_t);

using error_callback = void (*)(hsa_status_t, hsa_queue_t*, void*);

class queue_server;

/// HIP and kernels read the fields of AMD's layout directly.
struct queue_memory {
  amd_queue_t fields;
  queue_server* server;
};

queue_memory& memory_of(const hsa_queue_t* queue) {
  return *pointer_to<queue_memory>(address_of(queue));
}

class queue_server {
 public:
  queue_server(hsa_queue_t& queue, const device& card, error_callback on_error, void* data)
      : queue_(queue), card_(card), on_error_(on_error), data_(data) {}

  /// Frees the queue and itself when it has been closed.
  void serve() {
    for (u64 index = 0;; ++index) {
      void* const packet =
          static_cast<u8*>(queue_.base_address) + index % queue_.size * packet_bytes;
      const std::atomic_ref header(*static_cast<u16*>(packet));
      const auto type = [&] {
        return bit_field(header, HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE);
      };
      // Producers may ring the doorbell out of order, so it only wakes this thread.
      wait_until([&] { return type() != HSA_PACKET_TYPE_INVALID || is_closed_; });
      if (is_closed_) {
        break;
      }
      const u64 start = shader_clock();
      or_stop([&] { process(type(), packet, index); });
      const hsa_signal_t done =
          static_cast<hsa_kernel_dispatch_packet_t*>(packet)->completion_signal;
      header = HSA_PACKET_TYPE_INVALID;
      __atomic_store_n(&memory_of(&queue_).fields.read_dispatch_id, index + 1, __ATOMIC_SEQ_CST);
      complete(done, start);
    }
    hsa_signal_destroy(queue_.doorbell_signal);
    device_memory().release(queue_.base_address);
    device_memory().release(&queue_);
    delete this;
  }

  void close() {
    is_closed_ = true;
    wake_waiters();
  }

 private:
  void process(u32 type, const void* packet, u64 index) {
    const auto is_done = [](hsa_signal_t signal) {
      return signal.handle != 0 && hsa_signal_load_scacquire(signal) == 0;
    };
    const auto& dependencies = static_cast<const hsa_barrier_and_packet_t*>(packet)->dep_signal;
    const auto& valued = *static_cast<const hsa_amd_barrier_value_packet_t*>(packet);
    if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
      run_kernel(*static_cast<const hsa_kernel_dispatch_packet_t*>(packet), index);
    } else if (type == HSA_PACKET_TYPE_BARRIER_AND) {
      for (const hsa_signal_t signal : dependencies) {
        wait_until([&] { return signal.handle == 0 || is_done(signal); });
      }
    } else if (type == HSA_PACKET_TYPE_BARRIER_OR) {
      wait_until([&] { return std::ranges::any_of(dependencies, is_done); });
    } else if (type == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
               valued.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE) {
      wait_until([&] {
        return valued.signal.handle == 0 ||
               satisfies(hsa_signal_load_scacquire(valued.signal) & valued.mask,
                         static_cast<hsa_signal_condition_t>(valued.cond), valued.value);
      });
    } else {
      stop_unmodelled(concat("queue packets of type ", type));
    }
  }

  void run_kernel(const hsa_kernel_dispatch_packet_t& packet, u64 index) {
    const std::shared_ptr<const kernel> code = kernel_at(packet.kernel_object);
    const launch work{.code = code.get(),
                      .device = &card_.spec,
                      .host = &this_session(),
                      .grid_threads = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
                      .block_threads = {packet.workgroup_size_x, packet.workgroup_size_y,
                                        packet.workgroup_size_z},
                      .shared_bytes = packet.group_segment_size,
                      .scratch_bytes = static_cast<u32>(
                          round_up(packet.private_segment_size, lane_access::max_bytes)),
                      .arguments = address_of(packet.kernarg_address),
                      .packet = address_of(&packet),
                      .queue = address_of(&queue_),
                      .id = index,
                      .is_checked = code && !code->is_hips_own && this_session().checks(code->name),
                      .is_traced = !this_session().trace_path.empty()};
    const u64 threads = work.threads_per_block();
    if (!code || threads == 0 || threads > max_block_threads) {
      fail(HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
      return;
    }
    if (work.shared_bytes > card_.spec.family->shared_bytes) {
      fail(HSA_STATUS_ERROR_INVALID_ALLOCATION);
      return;
    }
    ++this_session().running_launches;
    const dispatch_result result = dispatch(work, this_session().host_cores());
    --this_session().running_launches;
    ++this_session().finished_launches;
    if (this_session().counts_work) {
      tell({.subject = message::topic::launch,
            .about = {.target = card_.spec.chip, .kernel = code->name},
            .counts = result.counts,
            .scratch_bytes = packet.private_segment_size});
    }
    if (result.trapped) {
      fail(HSA_STATUS_ERROR_EXCEPTION);
    }
  }

  /// HIP then aborts the program, or fails its later calls, as it does on a card.
  void fail(hsa_status_t status) {
    if (on_error_ == nullptr) {
      std::abort();
    }
    on_error_(status, &queue_, data_);
  }

  hsa_queue_t& queue_;
  const device& card_;
  error_callback on_error_;
  void* data_;
  std::atomic<bool> is_closed_ = false;
};

}  // namespace

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              error_callback callback, void* data,
                              uint32_t /*private_segment_size*/, uint32_t /*group_segment_size*/,
                              hsa_queue_t** queue) {
  const device* const card = device_of(agent);
  if (card == nullptr || !std::has_single_bit(size)) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  auto* const memory =
      static_cast<queue_memory*>(device_memory().allocate(page_bytes, allocation::origin::runtime));
  auto* const packets =
      static_cast<u8*>(device_memory().allocate(size * packet_bytes, allocation::origin::runtime));
  if (memory == nullptr || packets == nullptr) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  for (u64 index = 0; index < size; ++index) {
    write_unaligned<u16>(packets + index * packet_bytes, HSA_PACKET_TYPE_INVALID);
  }
  static std::atomic<u64> next_id = 0;
  hsa_queue_t& made = memory->fields.hsa_queue;
  made.type = type;
  made.features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH;
  made.base_address = packets;
  made.size = size;
  made.id = next_id++;
  memory->fields.group_segment_aperture_base_hi = shared_aperture >> 32;
  memory->fields.private_segment_aperture_base_hi = private_aperture >> 32;
  const hsa_status_t status = hsa_signal_create(-1, 0, nullptr, &made.doorbell_signal);
  if (status == HSA_STATUS_SUCCESS) {
    memory->server = new queue_server(made, *card, callback, data);
    start_thread([server = memory->server] { server->serve(); });
    *queue = &made;
  }
  return status;
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  memory_of(queue).server->close();
  return HSA_STATUS_SUCCESS;
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t* queue, uint64_t value) {
  return __atomic_fetch_add(&memory_of(queue).fields.write_dispatch_id, value, __ATOMIC_SEQ_CST);
}
uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t* queue, uint64_t value) {
  return hsa_queue_add_write_index_screlease(queue, value);
}

uint64_t hsa_queue_load_write_index_scacquire(const hsa_queue_t* queue) {
  return __atomic_load_n(&memory_of(queue).fields.write_dispatch_id, __ATOMIC_SEQ_CST);
}
uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t* queue) {
  return hsa_queue_load_write_index_scacquire(queue);
}
uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* queue) {
  return __atomic_load_n(&memory_of(queue).fields.read_dispatch_id, __ATOMIC_SEQ_CST);
}
uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t* queue) {
  return hsa_queue_load_read_index_scacquire(queue);
}

// Both only say where and when a card would run the work.
hsa_status_t hsa_amd_queue_cu_set_mask(const hsa_queue_t* /*queue*/, uint32_t /*num_cu_mask_count*/,
                                       const uint32_t* /*cu_mask*/) {
  return HSA_STATUS_SUCCESS;
}
hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t* /*queue*/,
                                        hsa_amd_queue_priority_t /*priority*/) {
  return HSA_STATUS_SUCCESS;
}
