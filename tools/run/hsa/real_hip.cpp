// Programs such as Triton look HIP's functions up by name, and so does hipGetProcAddress. They must
// get the wrappers too, so this file also stands in for dlsym.
#include <dlfcn.h>
#include <link.h>

#include <atomic>

#include "run/hsa/session.h"
#include "run/text.h"

// Last, because it includes HIP's header.
#include "run/hsa/real_hip.h"

namespace warp::detail::run {
namespace {

using symbol_finder = void* (*)(void*, const char*);

/// A sanitiser calls this while it starts, before the C++ library's guards may be used.
symbol_finder real_dlsym() {
  static constinit std::atomic<void*> real = nullptr;
  if (real == nullptr) {
    real = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5");
  }
  return reinterpret_cast<symbol_finder>(real.load());
}

bool is_hip(std::string_view path) {
  return path.substr(path.rfind('/') + 1).starts_with("libamdhip64");
}

void* wrapper_for(const char* name) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(wrapper_for), &self);
  return real_dlsym()(dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD), name);
}

void* find_wrapped(void* library, const char* name) {
  void* const wrapper = wrapper_for(name);
  void* const function = real_dlsym()(library, name);  // Last, so that dlerror speaks of this.
  return wrapper != nullptr && is_in_hip(function) ? wrapper : function;
}

}  // namespace

bool is_in_hip(const void* address) {
  Dl_info owner{};
  return dladdr(address, &owner) != 0 && is_hip(owner.dli_fname);
}

extern "C" [[gnu::visibility("hidden"), gnu::used]] symbol_finder warpsafe_choose_dlsym(
    void* library, const char* name) {
  const bool may_be_hips = name[0] == 'h' && name[1] == 'i' && name[2] == 'p';
  return may_be_hips && library != RTLD_DEFAULT && library != RTLD_NEXT ? find_wrapped
                                                                        : real_dlsym();
}

// RTLD_NEXT and RTLD_DEFAULT depend on the return address, so the real dlsym is jumped to.
asm(R"(
  .pushsection .text
  .globl dlsym
  .type dlsym, @function
dlsym:
  endbr64
  push %rdi
  push %rsi
  sub $8, %rsp
  call warpsafe_choose_dlsym
  add $8, %rsp
  pop %rsi
  pop %rdi
  jmp *%rax
  .size dlsym, . - dlsym
  .popsection
)");

/// RTLD_NEXT would miss a HIP that Python loaded for an extension module.
void* find_in_hip(const char* name) {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* found) {
        *static_cast<std::string*>(found) = is_hip(object->dlpi_name) ? object->dlpi_name : "";
        return is_hip(object->dlpi_name) ? 1 : 0;
      },
      &path);
  void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
  void* const function = library != nullptr ? real_dlsym()(library, name) : nullptr;
  if (function == nullptr) {
    stop(finding{.kind = "rocm",
                 .summary = "the HIP runtime cannot be used",
                 .expected = concat("libamdhip64 from ROCm 6.4 or later, with ", name),
                 .found = path.empty() ? "no such library in the process" : path,
                 .remedy = "link the program with the shared HIP runtime of a newer ROCm"});
  }
  return function;
}

finding no_code(const std::string& target_id) {
  const std::string chip = target_id.substr(0, target_id.find(':'));
  return {.kind = "no-code",
          .summary = "the program has no code for this target",
          .target = chip,
          .expected = "code for " + target_id,
          .found = "code for other targets only",
          .remedy = "build it with --offload-arch=" + chip +
                    ", or give --arch a target that warpsafe-audit lists for it"};
}

}  // namespace warp::detail::run
