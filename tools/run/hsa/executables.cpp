// Loading code objects and finding their symbols.
#include "run/hsa/executables.h"

#include "run/hsa/session.h"
#include "run/machine/code_object.h"

using namespace warp::detail::run;

namespace {

using file_contents = std::shared_ptr<const std::string>;

struct executable {
  code_object::externals variables;
  std::vector<std::shared_ptr<code_object>> objects;
};

struct loaded_kernels {
  std::mutex mutex;
  std::map<u64, std::shared_ptr<const kernel>> by_descriptor;
};

executable& executable_of(hsa_executable_t handle) {
  return *pointer_to<executable>(handle.handle);
}

}  // namespace

std::shared_ptr<const kernel> warp::detail::run::kernel_at(u64 descriptor) {
  auto& loaded = immortal<loaded_kernels>();
  const std::scoped_lock lock(loaded.mutex);
  const auto found = loaded.by_descriptor.find(descriptor);
  return found == loaded.by_descriptor.end() ? nullptr : found->second;
}

hsa_status_t hsa_code_object_reader_create_from_memory(
    const void* code_object, size_t size, hsa_code_object_reader_t* code_object_reader) {
  // A report may need the line tables after the caller has freed its copy.
  code_object_reader->handle = address_of(new file_contents(
      std::make_shared<std::string>(static_cast<const char*>(code_object), size)));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t code_object_reader) {
  delete pointer_to<file_contents>(code_object_reader.handle);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(
    hsa_profile_t /*profile*/, hsa_default_float_rounding_mode_t /*default_float_rounding_mode*/,
    const char* /*options*/, hsa_executable_t* executable) {
  executable->handle = address_of(new ::executable);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t executable) {
  const std::unique_ptr<::executable> doomed(&executable_of(executable));
  auto& loaded = immortal<loaded_kernels>();
  const std::scoped_lock lock(loaded.mutex);
  for (const auto& object : doomed->objects) {
    for (const auto& [name, symbol] : object->symbols()) {
      loaded.by_descriptor.erase(symbol.address);
    }
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable,
                                                         hsa_agent_t /*agent*/,
                                                         const char* variable_name, void* address) {
  const bool is_new =
      executable_of(executable).variables.emplace(variable_name, address_of(address)).second;
  return is_new ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t code_object_reader,
                                                   const char* /*options*/,
                                                   hsa_loaded_code_object_t* loaded_code_object) {
  device* const card = device_of(agent);
  if (card == nullptr) {
    return HSA_STATUS_ERROR_INVALID_AGENT;
  }
  return or_stop([&] {
    std::shared_ptr<code_object> object;
    try {
      object = std::make_shared<code_object>(*pointer_to<file_contents>(code_object_reader.handle),
                                             card->decoding(), executable_of(executable).variables);
    } catch (const bad_code_object& reason) {
      this_session().report(
          {.kind = "code-object",
           .summary = "a code object cannot be loaded",
           .target = card->spec.chip,
           .expected = "a whole ELF file, linked for the device",
           .found = reason.what(),
           .remedy = "build it again, and link it with every device library that it uses"});
      return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    }
    executable_of(executable).objects.push_back(object);
    auto& loaded = immortal<loaded_kernels>();
    const std::scoped_lock lock(loaded.mutex);
    for (const auto& [name, symbol] : object->symbols()) {
      if (symbol.as_kernel) {
        loaded.by_descriptor[symbol.address] = {object, &*symbol.as_kernel};
      }
    }
    if (loaded_code_object != nullptr) {
      loaded_code_object->handle = address_of(object.get());
    }
    return HSA_STATUS_SUCCESS;
  });
}

// A code object is ready as soon as it is loaded.
hsa_status_t hsa_executable_freeze(hsa_executable_t /*executable*/, const char* /*options*/) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char* symbol_name,
                                               const hsa_agent_t* /*agent*/,
                                               hsa_executable_symbol_t* symbol) {
  for (const auto& object : executable_of(executable).objects) {
    if (const auto found = object->symbols().find(symbol_name); found != object->symbols().end()) {
      return give(symbol, address_of(&found->second));
    }
  }
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_iterate_symbols(
    hsa_executable_t executable,
    hsa_status_t (*callback)(hsa_executable_t, hsa_executable_symbol_t, void*), void* data) {
  hsa_status_t status = HSA_STATUS_SUCCESS;
  for (const auto& object : executable_of(executable).objects) {
    for (const auto& [name, symbol] : object->symbols()) {
      status =
          status == HSA_STATUS_SUCCESS ? callback(executable, {address_of(&symbol)}, data) : status;
    }
  }
  return status;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t executable_symbol,
                                            hsa_executable_symbol_info_t attribute, void* value) {
  const auto& symbol = *pointer_to<const code_object::symbol>(executable_symbol.handle);
  const kernel_descriptor descriptor =
      symbol.as_kernel ? symbol.as_kernel->descriptor : kernel_descriptor{};
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return give(value, symbol.as_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
      return give(value, symbol.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
      return give<u32>(value, symbol.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST:
      return give(value, false);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE:
      return give(value, descriptor.argument_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE:
      return give(value, descriptor.shared_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE:
      return give(value, descriptor.scratch_bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
      return give(value, descriptor.has(kernel_descriptor::dynamic_stack));
    default:
      stop_unmodelled(concat("attribute ", hex{attribute}, " of hsa_executable_symbol_get_info"));
  }
}
