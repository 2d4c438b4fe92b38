// HIP and kernels read a signal's fields directly, so it has AMD's layout and lives in device
// memory.
#include "run/hsa/signals.h"

#include <hsa/amd_hsa_signal.h>

#include <atomic>
#include <condition_variable>
#include <list>
#include <vector>

#include "run/machine/address_space.h"
#include "run/machine/clock.h"

using namespace warp::detail::run;

namespace {

/// The program or a kernel may write a signal's memory without a call, so waiters also look this
/// often.
constexpr auto polling_interval = std::chrono::milliseconds(2);

struct waiters {
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<u64> last_change = 0;
};

struct signal_store {
  std::mutex mutex;
  std::deque<amd_signal_t*> unused;
};

struct handler {
  hsa_signal_t signal;
  hsa_signal_condition_t condition;
  hsa_signal_value_t compared;
  hsa_amd_signal_handler function;
  void* argument;
};

/// One thread calls the handlers, as in AMD's runtime.
struct handlers {
  handlers() {
    start_thread([this] {
      for (;;) {
        run_next();
      }
    });
    // HIP frees what its handlers use when the process exits, without waiting for them. A card
    // usually wins that race; the runner is slower.
    std::atexit([] {
      wait_until([] { return immortal<handlers>().unfinished == 0; }, std::chrono::seconds(1));
    });
  }

  void add(const handler& entry) {
    {
      const std::scoped_lock lock(mutex);
      waiting.push_back(entry);
      ++unfinished;
    }
    wake_waiters();
  }

  void run_next() {
    handler due{};
    hsa_signal_value_t value = 0;
    wait_until([&] {
      const std::scoped_lock lock(mutex);
      for (auto entry = waiting.begin(); entry != waiting.end(); ++entry) {
        value = hsa_signal_load_scacquire(entry->signal);
        if (satisfies(value, entry->condition, entry->compared)) {
          due = *entry;
          waiting.erase(entry);
          return true;
        }
      }
      return false;
    });
    if (due.function(value, due.argument)) {
      add(due);
    }
    --unfinished;
  }

  std::mutex mutex;
  std::list<handler> waiting;
  std::atomic<int> unfinished = 0;
};

amd_signal_t& fields(hsa_signal_t signal) { return *pointer_to<amd_signal_t>(signal.handle); }

void store(hsa_signal_t signal, hsa_signal_value_t value) {
  __atomic_store_n(&fields(signal).value, value, __ATOMIC_SEQ_CST);
}

void add(hsa_signal_t signal, hsa_signal_value_t value) {
  __atomic_fetch_add(&fields(signal).value, value, __ATOMIC_SEQ_CST);
  wake_waiters();
}

}  // namespace

namespace warp::detail::run {

bool satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition,
               hsa_signal_value_t compared) {
  switch (condition) {
    case HSA_SIGNAL_CONDITION_EQ:
      return value == compared;
    case HSA_SIGNAL_CONDITION_NE:
      return value != compared;
    case HSA_SIGNAL_CONDITION_LT:
      return value < compared;
    case HSA_SIGNAL_CONDITION_GTE:
      return value >= compared;
  }
  stop_unmodelled(concat("signal condition ", static_cast<int>(condition)));
}

void wait_until(const std::function<bool()>& is_ready, std::chrono::nanoseconds limit) {
  const auto start = std::chrono::steady_clock::now();
  auto& all = immortal<waiters>();
  std::unique_lock lock(all.mutex);
  while (!is_ready()) {
    const std::chrono::nanoseconds left = limit - (std::chrono::steady_clock::now() - start);
    if (left.count() <= 0) {
      return;
    }
    all.changed.wait_for(lock, std::min<std::chrono::nanoseconds>(left, polling_interval));
  }
}

void wake_waiters() {
  auto& all = immortal<waiters>();
  all.last_change = shader_clock();
  all.mutex.lock();  // A waiter that has just looked is asleep once this is had.
  all.mutex.unlock();
  all.changed.notify_all();
}

u64 last_signal_change() { return immortal<waiters>().last_change; }

void complete(hsa_signal_t signal, u64 start) {
  if (signal.handle != 0) {
    fields(signal).start_ts = start;
    fields(signal).end_ts = shader_clock();
    add(signal, -1);
  }
}

}  // namespace warp::detail::run

hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value, uint32_t /*num_consumers*/,
                               const hsa_agent_t* /*consumers*/, hsa_signal_t* signal) {
  auto& signals = immortal<signal_store>();
  const std::scoped_lock lock(signals.mutex);
  if (signals.unused.empty()) {
    constexpr std::size_t batch = 1024;
    auto* const fresh = static_cast<amd_signal_t*>(
        device_memory().allocate(batch * sizeof(amd_signal_t), allocation::origin::runtime));
    if (fresh == nullptr) {
      return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    for (std::size_t index = 0; index < batch; ++index) {
      signals.unused.push_back(fresh + index);
    }
  }
  signal->handle = address_of(signals.unused.front());
  signals.unused.pop_front();
  amd_signal_t& made = fields(*signal);
  made.kind = AMD_SIGNAL_KIND_USER;
  made.start_ts = made.end_ts = 0;
  // A kernel interrupts the host only for a signal with a mailbox, and first writes there.
  made.event_mailbox_ptr = address_of(&made.reserved2);
  made.event_id = 1;
  store(*signal, initial_value);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value, uint32_t num_consumers,
                                   const hsa_agent_t* consumers, uint64_t /*attributes*/,
                                   hsa_signal_t* signal) {
  return hsa_signal_create(initial_value, num_consumers, consumers, signal);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  if (signal.handle == 0) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  auto& signals = immortal<signal_store>();
  const std::scoped_lock lock(signals.mutex);
  signals.unused.push_back(&fields(signal));
  return HSA_STATUS_SUCCESS;
}

// Every order is served as the strongest.
hsa_signal_value_t hsa_signal_load_scacquire(hsa_signal_t signal) {
  return __atomic_load_n(&fields(signal).value, __ATOMIC_SEQ_CST);
}
hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t signal) {
  return hsa_signal_load_scacquire(signal);
}

void hsa_signal_store_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  store(signal, value);
  wake_waiters();
}
void hsa_signal_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  hsa_signal_store_screlease(signal, value);
}
void hsa_signal_silent_store_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  store(signal, value);
}
void hsa_signal_add_relaxed(hsa_signal_t signal, hsa_signal_value_t value) { add(signal, value); }
void hsa_signal_add_screlease(hsa_signal_t signal, hsa_signal_value_t value) { add(signal, value); }
void hsa_signal_subtract_relaxed(hsa_signal_t signal, hsa_signal_value_t value) {
  add(signal, -value);
}
void hsa_signal_subtract_screlease(hsa_signal_t signal, hsa_signal_value_t value) {
  add(signal, -value);
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t condition,
                                             hsa_signal_value_t compare_value,
                                             uint64_t timeout_hint,
                                             hsa_wait_state_t /*wait_state_hint*/) {
  hsa_signal_value_t value = 0;
  wait_until(
      [&] {
        return satisfies(value = hsa_signal_load_scacquire(signal), condition, compare_value);
      },
      std::chrono::nanoseconds(
          std::min<u64>(timeout_hint, std::chrono::nanoseconds::max().count())));
  return value;
}

hsa_signal_value_t hsa_signal_wait_relaxed(hsa_signal_t signal, hsa_signal_condition_t condition,
                                           hsa_signal_value_t compare_value, uint64_t timeout_hint,
                                           hsa_wait_state_t wait_state_hint) {
  return hsa_signal_wait_scacquire(signal, condition, compare_value, timeout_hint, wait_state_hint);
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t signal,
                                          volatile hsa_signal_value_t** value_ptr) {
  return give(value_ptr, &fields(signal).value);
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal, hsa_signal_condition_t cond,
                                          hsa_signal_value_t value, hsa_amd_signal_handler handler,
                                          void* arg) {
  immortal<handlers>().add({.signal = signal,
                            .condition = cond,
                            .compared = value,
                            .function = handler,
                            .argument = arg});
  return HSA_STATUS_SUCCESS;
}

// Times are always kept.
hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t* /*queue*/, int /*enable*/) {
  return HSA_STATUS_SUCCESS;
}
hsa_status_t hsa_amd_profiling_async_copy_enable(bool /*enable*/) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t /*agent*/, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* time) {
  return give(time, std::array{fields(signal).start_ts, fields(signal).end_ts});
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t* time) {
  return give(time, std::array{fields(signal).start_ts, fields(signal).end_ts});
}
