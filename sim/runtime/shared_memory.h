// Shared memory belongs to a host thread, which lends it to one block after another.
#pragma once

#include <sim/execution.h>

#include <cstddef>
#include <string>

namespace warpsafe_sim {

void open_shared_memory(std::size_t dynamic_bytes);

/// Reports writes that strayed. `kernel` stands in for the declaration of the dynamic part.
void close_shared_memory(call_site kernel);

/// Empty unless the address is in or near a shared variable.
std::string describe_shared_address(const void* address);

}  // namespace warpsafe_sim
