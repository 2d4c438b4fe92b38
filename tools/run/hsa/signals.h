#pragma once

#include <chrono>
#include <functional>

#include "run/hsa/session.h"

namespace warp::detail::run {

bool satisfies(hsa_signal_value_t value, hsa_signal_condition_t condition,
               hsa_signal_value_t compared);

/// Returns when `is_ready` holds or the time is up. It is asked again whenever a signal changes.
void wait_until(const std::function<bool()>& is_ready,
                std::chrono::nanoseconds limit = std::chrono::nanoseconds::max());

void wake_waiters();
/// By the shader clock.
u64 last_signal_change();

/// Marks the end of a kernel or copy that began at `start`. The signal may be null.
void complete(hsa_signal_t signal, u64 start);

}  // namespace warp::detail::run
