// Memory pools, allocation, and pinning of the program's own memory.
#include "run/hsa/pools.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "run/hsa/tracing.h"
#include "run/machine/address_space.h"

using namespace warp::detail::run;

namespace {

// Each agent has three pools. A pool's handle is its agent's, times three, plus its role.
enum role : u8 { coarse, fine, special, roles };  // `special` holds arguments, or is shared memory.

hsa_agent_t owner_of(hsa_amd_memory_pool_t pool) { return {pool.handle / roles}; }

bool is_shared_memory(hsa_amd_memory_pool_t pool) {
  return pool.handle % roles == special && device_of(owner_of(pool)) != nullptr;
}

u32 flags_of(hsa_amd_memory_pool_t pool) {
  constexpr std::array<u32, roles> flags{
      HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
      HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT};
  return is_shared_memory(pool) ? 0 : flags.at(pool.handle % roles);
}

std::atomic<u64>& used_bytes(hsa_agent_t agent) {
  static std::array<std::atomic<u64>, 1 + max_devices> used;
  return used.at(agent.handle - host_agent.handle);
}

hsa_status_t pin(void* begin, size_t size) {
  device_memory().add(
      {.begin = address_of(begin), .size = size, .from = allocation::origin::pinned});
  return HSA_STATUS_SUCCESS;
}

hsa_status_t unpin(void* begin) {
  trace_release(begin);
  return device_memory().remove(address_of(begin), allocation::origin::pinned)
             ? HSA_STATUS_SUCCESS
             : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

}  // namespace

namespace warp::detail::run {

u64 pool_bytes() { return static_cast<u64>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

u64 available_bytes(hsa_agent_t agent) {
  return pool_bytes() - std::min<u64>(used_bytes(agent), pool_bytes());
}

bool claim_bytes(hsa_amd_memory_pool_t pool, u64 size) {
  const bool fits = size <= available_bytes(owner_of(pool));
  used_bytes(owner_of(pool)) += fits ? size : 0;
  return fits;
}

void return_bytes(hsa_amd_memory_pool_t pool, u64 size) { used_bytes(owner_of(pool)) -= size; }

}  // namespace warp::detail::run

hsa_status_t hsa_amd_agent_iterate_memory_pools(
    hsa_agent_t agent, hsa_status_t (*callback)(hsa_amd_memory_pool_t, void*), void* data) {
  const bool is_host = device_of(agent) == nullptr;
  if (!is_host) {
    tell({.subject = message::topic::taken, .text = device_of(agent)->spec.chip});
  }
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (const role which :
       is_host ? std::array{fine, special, coarse} : std::array{coarse, fine, special}) {
    status = status == HSA_STATUS_SUCCESS ? callback({agent.handle * roles + which}, data) : status;
  }
  return status;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t memory_pool,
                                          hsa_amd_memory_pool_info_t attribute, void* value) {
  const bool is_shared = is_shared_memory(memory_pool);
  const device* const card = device_of(owner_of(memory_pool));
  switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
      return give(value, is_shared ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
      return give(value, flags_of(memory_pool));
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
    case HSA_AMD_MEMORY_POOL_INFO_ALLOC_MAX_SIZE:
      return give<u64>(value, is_shared ? card->spec.family->shared_bytes : pool_bytes());
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED:
      return give(value, !is_shared);
    case HSA_AMD_MEMORY_POOL_INFO_ACCESSIBLE_BY_ALL:
      return give(value, card == nullptr);
    case HSA_AMD_MEMORY_POOL_INFO_LOCATION:
      return give(value, card == nullptr ? HSA_AMD_MEMORY_POOL_LOCATION_CPU
                                         : HSA_AMD_MEMORY_POOL_LOCATION_GPU);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALIGNMENT:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE:
      return give(value, page_bytes);
    default:
      stop_unmodelled(concat("attribute ", hex{attribute}, " of hsa_amd_memory_pool_get_info"));
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent,
                                                hsa_amd_memory_pool_t memory_pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void* value) {
  const bool is_own = agent.handle == owner_of(memory_pool).handle;
  switch (attribute) {
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS:
      if (is_own) {
        return give(value, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
      }
      // The host cannot see a card's memory, as without a large BAR, so HIP copies through the
      // runner.
      return give(value, device_of(agent) == nullptr
                             ? HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED
                             : HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS:
      return give<u32>(value, is_own ? 0 : 1);
    case HSA_AMD_AGENT_MEMORY_POOL_INFO_LINK_INFO: {
      hsa_amd_memory_pool_link_info_t link{};
      link.atomic_support_32bit = true;  // Without these, HIP drops printf's output.
      link.atomic_support_64bit = true;
      link.link_type = HSA_AMD_LINK_INFO_TYPE_PCIE;
      link.numa_distance = 20;
      return give(value, link);
    }
    default:
      stop_unmodelled(
          concat("attribute ", hex{attribute}, " of hsa_amd_agent_memory_pool_get_info"));
  }
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t memory_pool, size_t size,
                                          uint32_t /*flags*/, void** ptr) {
  if (size == 0) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  if (!claim_bytes(memory_pool, size)) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  *ptr = device_memory().allocate(size, allocation::origin::pool, memory_pool.handle,
                                  device_of(owner_of(memory_pool)) == nullptr);
  if (*ptr == nullptr) {
    return_bytes(memory_pool, size);
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_pool_free(void* ptr) {
  trace_release(ptr);
  const std::optional<allocation> found = device_memory().find(address_of(ptr));
  if (!found || found->from != allocation::origin::pool || !device_memory().release(ptr)) {
    return ptr == nullptr ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ALLOCATION;
  }
  return_bytes({found->pool}, found->size);
  return HSA_STATUS_SUCCESS;
}

// Every device can already reach every allocation.
hsa_status_t hsa_amd_agents_allow_access(uint32_t /*num_agents*/, const hsa_agent_t* /*agents*/,
                                         const uint32_t* /*flags*/, const void* /*ptr*/) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* host_ptr, size_t size, hsa_agent_t* /*agents*/,
                                         int /*num_agent*/, hsa_amd_memory_pool_t /*pool*/,
                                         uint32_t /*flags*/, void** agent_ptr) {
  *agent_ptr = host_ptr;
  return pin(host_ptr, size);
}

hsa_status_t hsa_amd_memory_unlock(void* host_ptr) { return unpin(host_ptr); }
hsa_status_t hsa_memory_register(void* ptr, size_t size) { return pin(ptr, size); }
hsa_status_t hsa_memory_deregister(void* ptr, size_t /*size*/) { return unpin(ptr); }

hsa_status_t hsa_amd_pointer_info(const void* ptr, hsa_amd_pointer_info_t* info,
                                  void* (*alloc)(size_t), uint32_t* num_agents_accessible,
                                  hsa_agent_t** accessible) {
  hsa_amd_pointer_info_t answer{};
  answer.size = std::min<u32>(info->size, sizeof answer);
  answer.type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  const std::optional<allocation> found = device_memory().find(address_of(ptr));
  if (found) {
    answer.type = found->from == allocation::origin::pinned ? HSA_EXT_POINTER_TYPE_LOCKED
                                                            : HSA_EXT_POINTER_TYPE_HSA;
    answer.agentBaseAddress = answer.hostBaseAddress = pointer_to(found->begin);
    answer.sizeInBytes = found->size;
    answer.agentOwner = found->pool != 0 ? owner_of({found->pool}) : host_agent;
    answer.global_flags = found->pool != 0 ? flags_of({found->pool})
                                           : u32{HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED};
  }
  std::memcpy(info, &answer, answer.size);

  if (alloc != nullptr && num_agents_accessible != nullptr && accessible != nullptr) {
    const std::deque<device>& cards = this_session().devices;
    *num_agents_accessible = found ? cards.size() : 0;
    *accessible = static_cast<hsa_agent_t*>(alloc(cards.size() * sizeof(hsa_agent_t)));
    std::ranges::transform(cards, *accessible, agent_of);
  }
  return HSA_STATUS_SUCCESS;
}
