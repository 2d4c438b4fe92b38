// Reserving addresses and mapping memory into them, which hipMallocAsync and hipMemMap use. A
// handle is a file in memory, so that it can be mapped at several addresses.
#include <sys/mman.h>
#include <unistd.h>

#include <map>

#include "run/hsa/pools.h"
#include "run/machine/address_space.h"

using namespace warp::detail::run;

namespace {

struct backing {
  int file;
  u64 size;
  hsa_amd_memory_pool_t pool;
  int references = 1;  // Handles and mappings.
};

struct mapping {
  u64 size;
  backing* memory;
  std::map<u64, hsa_access_permission_t> permissions{};  // By agent.
};

struct mappings {
  std::mutex mutex;
  std::map<u64, mapping> by_address;

  /// Calls `visit` with each mapping that overlaps the range. False if there is none.
  template <class Visit>
  bool each_in(const void* begin, u64 size, Visit visit) {
    auto entry = by_address.upper_bound(address_of(begin));
    if (entry != by_address.begin() &&
        std::prev(entry)->first + std::prev(entry)->second.size > address_of(begin)) {
      --entry;
    }
    bool has_any = false;
    while (entry != by_address.end() && entry->first < address_of(begin) + size) {
      has_any = true;
      visit(entry++);
    }
    return has_any;
  }
};

void drop(backing* memory) {
  if (--memory->references == 0) {
    close(memory->file);
    return_bytes(memory->pool, memory->size);
    delete memory;
  }
}

hsa_status_t status_of(bool succeeded, hsa_status_t failure = HSA_STATUS_ERROR_INVALID_ALLOCATION) {
  return succeeded ? HSA_STATUS_SUCCESS : failure;
}

}  // namespace

hsa_status_t hsa_amd_vmem_address_reserve_align(void** va, size_t size, uint64_t address,
                                                uint64_t alignment, uint64_t /*flags*/) {
  *va = pointer_to(map_aligned(size, std::max(alignment, page_bytes), PROT_NONE, address));
  return status_of(*va != nullptr, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

hsa_status_t hsa_amd_vmem_address_reserve(void** va, size_t size, uint64_t address,
                                          uint64_t flags) {
  return hsa_amd_vmem_address_reserve_align(va, size, address, page_bytes, flags);
}

hsa_status_t hsa_amd_vmem_address_free(void* va, size_t size) {
  auto& all = immortal<mappings>();
  const std::scoped_lock lock(all.mutex);
  if (all.each_in(va, size, [](auto) {})) {
    return HSA_STATUS_ERROR_RESOURCE_FREE;
  }
  return status_of(munmap(va, size) == 0);
}

hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t size,
                                        hsa_amd_memory_type_t /*type*/, uint64_t /*flags*/,
                                        hsa_amd_vmem_alloc_handle_t* memory_handle) {
  if (!claim_bytes(pool, size)) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  auto* const memory =
      new backing{.file = memfd_create("warpsafe-run", MFD_CLOEXEC), .size = size, .pool = pool};
  if (ftruncate(memory->file, static_cast<off_t>(size)) != 0) {
    drop(memory);
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  memory_handle->handle = address_of(memory);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t memory_handle) {
  const std::scoped_lock lock(immortal<mappings>().mutex);
  drop(pointer_to<backing>(memory_handle.handle));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_map(void* va, size_t size, size_t in_offset,
                              hsa_amd_vmem_alloc_handle_t memory_handle, uint64_t /*flags*/) {
  auto& all = immortal<mappings>();
  const std::scoped_lock lock(all.mutex);
  auto* const memory = pointer_to<backing>(memory_handle.handle);
  if (in_offset + size > memory->size || all.each_in(va, size, [](auto) {}) ||
      mmap(va, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, memory->file,
           static_cast<off_t>(in_offset)) == MAP_FAILED) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  ++memory->references;
  all.by_address.emplace(address_of(va), mapping{.size = size, .memory = memory});
  device_memory().add({.begin = address_of(va),
                       .size = size,
                       .from = allocation::origin::mapping,
                       .pool = memory->pool.handle,
                       .is_on_host = false});
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_vmem_unmap(void* va, size_t size) {
  auto& all = immortal<mappings>();
  const std::scoped_lock lock(all.mutex);
  bool is_reserved_again = true;
  const bool has_any = all.each_in(va, size, [&](auto entry) {
    device_memory().remove(entry->first, allocation::origin::mapping);
    is_reserved_again &=
        mmap(pointer_to(entry->first), entry->second.size, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) != MAP_FAILED;
    drop(entry->second.memory);
    all.by_address.erase(entry);
  });
  return status_of(has_any && is_reserved_again);
}

// Permissions are remembered for hipMemGetAccess. Kernels are not held to them.
hsa_status_t hsa_amd_vmem_set_access(void* va, size_t size,
                                     const hsa_amd_memory_access_desc_t* desc, size_t desc_cnt) {
  auto& all = immortal<mappings>();
  const std::scoped_lock lock(all.mutex);
  return status_of(all.each_in(va, size, [&](auto entry) {
    for (size_t index = 0; index < desc_cnt; ++index) {
      entry->second.permissions[desc[index].agent_handle.handle] = desc[index].permissions;
    }
  }));
}

hsa_status_t hsa_amd_vmem_get_access(void* va, hsa_access_permission_t* perms,
                                     hsa_agent_t agent_handle) {
  auto& all = immortal<mappings>();
  const std::scoped_lock lock(all.mutex);
  return status_of(all.each_in(
      va, 1, [&](auto entry) { *perms = entry->second.permissions[agent_handle.handle]; }));
}

hsa_status_t hsa_amd_vmem_retain_alloc_handle(hsa_amd_vmem_alloc_handle_t* memory_handle,
                                              void* addr) {
  auto& all = immortal<mappings>();
  const std::scoped_lock lock(all.mutex);
  return status_of(all.each_in(addr, 1, [&](auto entry) {
    ++entry->second.memory->references;
    memory_handle->handle = address_of(entry->second.memory);
  }));
}
