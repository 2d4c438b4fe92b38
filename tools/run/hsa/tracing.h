#pragma once

#include "run/isa/footprint.h"

namespace warp::detail::run {

// These do nothing unless the command asked for a trace.
void trace_writer(u32 id, number_type type, const finding& description);
void trace_copy(const void* to, const void* from, u64 bytes);

/// The program reads such memory without a copy, so it is recorded when the program has waited for
/// the whole device, and when it is freed or the program ends.
void trace_host_memory(const void* begin);
void trace_idle_device();
void trace_release(const void* begin);

}  // namespace warp::detail::run
