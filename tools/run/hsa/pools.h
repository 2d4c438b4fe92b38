#pragma once

#include "run/hsa/session.h"

namespace warp::detail::run {

/// Each agent has as much memory as the host really has. Only the pages that are written use it.
u64 pool_bytes();
u64 available_bytes(hsa_agent_t agent);

/// Counts `size` bytes against the pool's agent. False if it has no room.
bool claim_bytes(hsa_amd_memory_pool_t pool, u64 size);
void return_bytes(hsa_amd_memory_pool_t pool, u64 size);

}  // namespace warp::detail::run
