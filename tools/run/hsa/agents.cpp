// What the system and its agents say about themselves.
#include <hsa/hsa_ven_amd_loader.h>

#include <array>

#include "run/hsa/pools.h"
#include "run/hsa/session.h"
#include "run/machine/clock.h"

using namespace warp::detail::run;

namespace {

/// Far fewer than a card has, because programs size their grids by it.
constexpr u32 compute_units = 8;

// ROCm 6.4's header lacks these.
constexpr int max_scratch_limit = 0xA116;
constexpr int current_scratch_limit = 0xA117;
constexpr int clock_counters = 0xA118;

hsa_status_t give_text(void* to, const std::string& text) {
  std::memcpy(to, text.c_str(), text.size() + 1);
  return HSA_STATUS_SUCCESS;
}

/// An ISA's handle is its agent's, doubled, plus one for the generic form.
std::string isa_name(hsa_isa_t isa) {
  const target& spec = device_of({isa.handle / 2})->spec;
  const std::string features = spec.id().substr(spec.chip.size());
  return concat(isa_prefix, isa.handle % 2 == 0 ? spec.chip : spec.family->generic, features);
}

hsa_status_t describe_card(const device& card, int attribute, void* value) {
  const chip_family& family = *card.spec.family;
  const bool is_cdna = family.isa == generation::gfx9;
  switch (attribute) {
    case HSA_AGENT_INFO_NAME:
      return give_text(value, card.spec.chip);
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return give_text(value, card.spec.chip + " emulated by warpsafe-run");
    case HSA_AMD_AGENT_INFO_UUID:
      return give_text(value, concat("GPU-", hex{0xe000000000000000 + card.index}).erase(4, 2));
    case HSA_AGENT_INFO_ISA:
      return give(value, hsa_isa_t{2 * agent_of(card).handle});
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
      return give<u32>(value, family.lanes);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
      return give(value, max_block_threads);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
      return give(value,
                  std::array<u16, 3>{max_block_threads, max_block_threads, max_block_threads});
    case HSA_AGENT_INFO_GRID_MAX_DIM:
      return give(value, max_grid_blocks);
    case HSA_AGENT_INFO_GRID_MAX_SIZE:
      return give(value, ~u32{0});
    case HSA_AGENT_INFO_QUEUE_MIN_SIZE:
      return give<u32>(value, 64);
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
      return give<u32>(value, 1 << 17);
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
      return give(value, compute_units);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
      return give<u32>(value, 32);
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
      return give<u32>(value, is_cdna ? 4 : 2);
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ARRAYS_PER_SE:
    case HSA_AMD_AGENT_INFO_NUM_SDMA_ENG:
    case HSA_AMD_AGENT_INFO_NUM_XCC:
      return give<u32>(value, 1);
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
      return give<u32>(value, 128);
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
      return give<u32>(value, shader_clock_hertz / 1'000'000);
    case HSA_AMD_AGENT_INFO_BDFID:
      return give<u32>(value, (card.index + 1) << 8);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
      return give(value, true);
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
      return give(value, false);
    case HSA_AMD_AGENT_INFO_NEAREST_CPU:
      return give(value, host_agent);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH: {
      static std::array<u32, 2> registers;
      return give(value, hsa_amd_hdp_flush_t{registers.data(), &registers[1]});
    }
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL:
      return give(value, available_bytes(agent_of(card)));
    case max_scratch_limit:
    case current_scratch_limit:
      return give(value, pool_bytes());
    case clock_counters:
      return give(value,
                  std::array{wall_clock(), shader_clock(), shader_clock(), shader_clock_hertz});
    default:
      stop_unmodelled(
          concat("attribute ", hex{static_cast<u64>(attribute)}, " of hsa_agent_get_info"));
  }
}

}  // namespace

hsa_status_t hsa_init() {
  this_session();
  return HSA_STATUS_SUCCESS;
}

// Threads and memory stay until the process ends.
hsa_status_t hsa_shut_down() { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_status_string(hsa_status_t status, const char** status_string) {
  *status_string = status == HSA_STATUS_ERROR_EXCEPTION
                       ? "HSA_STATUS_ERROR_EXCEPTION: a kernel trapped"
                       : "an HSA status from warpsafe-run";
  return HSA_STATUS_SUCCESS;
}

// The runner keeps no log of its own for HIP's to join.
hsa_status_t hsa_amd_enable_logging(uint8_t* /*flags*/, void* /*file*/) {
  return HSA_STATUS_SUCCESS;
}

// The events are page faults and hardware errors. A bad access is reported before it is made.
hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t /*callback*/,
                                                   void* /*data*/) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* value) {
  switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case HSA_SYSTEM_INFO_VERSION_MINOR:
    case HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR:
      return give<u16>(value, 1);
    case HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR:
      return give<u16>(value, HSA_AMD_INTERFACE_VERSION_MINOR);
    case HSA_SYSTEM_INFO_TIMESTAMP:
      return give(value, shader_clock());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
      return give(value, shader_clock_hertz);
    case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED:
      return give(value, true);
    // HIP then makes managed memory from host memory that devices can reach.
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case HSA_AMD_SYSTEM_INFO_XNACK_ENABLED:
    case HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED:
    case HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED:
      return give(value, false);
    default:
      stop_unmodelled(concat("attribute ", hex{attribute}, " of hsa_system_get_info"));
  }
}

hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t /*version_major*/,
                                            uint16_t /*version_minor*/, bool* result) {
  return give(result, extension == HSA_EXTENSION_AMD_LOADER);
}

hsa_status_t hsa_agent_extension_supported(uint16_t /*extension*/, hsa_agent_t /*agent*/,
                                           uint16_t /*version_major*/, uint16_t /*version_minor*/,
                                           bool* result) {
  return give(result, false);
}

hsa_status_t hsa_system_get_major_extension_table(uint16_t extension, uint16_t /*version_major*/,
                                                  size_t table_length, void* table) {
  if (extension != HSA_EXTENSION_AMD_LOADER) {
    stop_unmodelled(concat("HSA extension ", hex{extension}));
  }
  using entry = void (*)();
  std::fill_n(static_cast<entry*>(table), table_length / sizeof(entry),
              [] { stop_unmodelled("a query of HSA's loader"); });
  static_cast<hsa_ven_amd_loader_1_00_pfn_t*>(table)->hsa_ven_amd_loader_query_host_address =
      [](const void* on_device, const void** on_host) { return give(on_host, on_device); };
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*callback)(hsa_agent_t, void*), void* data) {
  hsa_status_t status = callback(host_agent, data);
  for (const device& card : this_session().devices) {
    status = status == HSA_STATUS_SUCCESS ? callback(agent_of(card), data) : status;
  }
  return status;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* value) {
  const device* const card = device_of(agent);
  switch (static_cast<int>(attribute)) {
    case HSA_AGENT_INFO_DEVICE:
      return give(value, card != nullptr ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_VENDOR_NAME:
      return give_text(value, card != nullptr ? "AMD" : "CPU");
    case HSA_AGENT_INFO_PROFILE:
      return give(value, card != nullptr ? HSA_PROFILE_BASE : HSA_PROFILE_FULL);
    case HSA_AGENT_INFO_NODE:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
    case HSA_AMD_AGENT_INFO_DRIVER_UID:
      return give<u32>(value, agent.handle - host_agent.handle);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
      return give<u16>(value, 1);
    case HSA_AGENT_INFO_CACHE_SIZE:
      return give(value, std::array<u32, 4>{32 << 10, 4 << 20});
    case HSA_AGENT_INFO_EXTENSIONS:  // None, so HIP refuses textures itself.
      return give(value, std::array<u8, 128>{});
    case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES:
    case HSA_AMD_AGENT_INFO_AQL_EXTENSIONS:
      return give<u64>(value, 0);
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
    case HSA_AMD_AGENT_INFO_UCODE_VERSION:
    case HSA_AMD_AGENT_INFO_SDMA_UCODE_VERSION:
    case HSA_AMD_AGENT_INFO_NUM_SDMA_XGMI_ENG:
      return give<u32>(value, 0);
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
      return give(value, wall_clock_hertz);
    default:
      if (card == nullptr) {
        stop_unmodelled(concat("attribute ", hex{attribute}, " of the host's agent"));
      }
      return describe_card(*card, attribute, value);
  }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t agent, hsa_status_t (*callback)(hsa_isa_t, void*),
                                    void* data) {
  const device* const card = device_of(agent);
  if (card == nullptr) {
    return HSA_STATUS_SUCCESS;
  }
  const hsa_status_t status = callback({2 * agent.handle}, data);
  return status != HSA_STATUS_SUCCESS || card->spec.family->generic.empty()
             ? status
             : callback({2 * agent.handle + 1}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t isa, hsa_isa_info_t attribute, void* value) {
  switch (attribute) {
    case HSA_ISA_INFO_NAME_LENGTH:
      return give<u32>(value, isa_name(isa).size() + 1);
    case HSA_ISA_INFO_NAME:
      if (is_in_hip(__builtin_return_address(0))) {
        tell({.subject = message::topic::offered, .text = device_of({isa.handle / 2})->spec.chip});
      }
      return give_text(value, isa_name(isa));
    default:
      stop_unmodelled(concat("attribute ", hex{attribute}, " of hsa_isa_get_info_alt"));
  }
}

// All memory is coherent, and each wave's stack is made when the wave starts.
hsa_status_t hsa_amd_coherency_set_type(hsa_agent_t /*agent*/, hsa_amd_coherency_type_t /*type*/) {
  return HSA_STATUS_SUCCESS;
}

extern "C" hsa_status_t hsa_amd_agent_set_async_scratch_limit(hsa_agent_t /*agent*/,
                                                              size_t /*threshold*/) {
  return HSA_STATUS_SUCCESS;
}
