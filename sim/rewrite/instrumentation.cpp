// sim/runtime/path.h says what the scheduler needs: every basic block once, in the source's order.
#include <set>

#include "passes.h"

namespace warp::sim::rewrite {
namespace {

/// A system header without device code, such as the C++ library's, whose uses of `volatile` and
/// whose destructors have nothing to do with lanes.
class host_libraries {
 public:
  explicit host_libraries(const source& code) : code_(code) {
    for (int at = 0; at < code.size(); ++at) {
      if (code.is(at, "__device__") || code.is(at, "__global__")) {
        with_device_code_.insert(code.file(at).name);
      }
    }
  }

  [[nodiscard]] bool hold(int at) const {
    const source_file& file = code_.file(at);
    return file.is_system && with_device_code_.count(file.name) == 0 &&
           (starts_with(file.name, "/usr/") || file.name.find("/c++/") < file.name.size());
  }

 private:
  const source& code_;
  std::set<std::string_view> with_device_code_;
};

bool uses_volatile(const source& code, const host_libraries& libraries) {
  for (int at = 0; at < code.size(); ++at) {
    if (code.is_any(at, {"volatile", "__volatile__", "__volatile", "add_volatile", "add_volatile_t",
                         "add_cv", "add_cv_t"}) &&
        !code.is_any(at - 1, {"asm", "__asm", "__asm__"}) && !libraries.hold(at)) {
      return true;
    }
  }
  return false;
}

/// When it optimises, g++ copies a destructor's call to each exit of its scope.
bool has_device_destructor(const source& code, const host_libraries& libraries) {
  bool is_device = false;
  bool is_destructor = false;
  for (int at = 0; at < code.size(); ++at) {
    const bool goes_on = !code.is_any(at, {";", "{", "="});
    is_device = goes_on && (is_device || code.is_any(at, {"__device__", "constexpr"}) ||
                            code.is_attribute(at, {"device"}));
    is_destructor = goes_on && (is_destructor || (code.is(at, "~") && code.is(at + 2, "(")));
    if (((is_device && is_destructor) || code.is_attribute(at, {"cleanup", "__cleanup__"})) &&
        !libraries.hold(at)) {
      return true;
    }
  }
  return false;
}

std::string redirect(const std::string& hook, const std::string& ours) {
  return "asm(\".set " + hook + ", warpsafe_sim_" + ours + "\");\n";
}

std::string redirect_access_hooks() {
  std::string text;
  for (const std::string kind : {"read", "write", "volatile_read", "volatile_write"}) {
    for (const char* bytes : {"1", "2", "4", "8", "16"}) {
      const std::string name = kind + bytes;
      text += redirect("__tsan_" + name, name) + redirect("__tsan_unaligned_" + name, name);
    }
  }
  for (const std::string atomic : {"atomic8_", "atomic16_", "atomic32_", "atomic64_"}) {
    for (const char* operation :
         {"load", "store", "exchange", "fetch_add", "fetch_sub", "fetch_and", "fetch_or",
          "fetch_xor", "compare_exchange_strong", "compare_exchange_weak"}) {
      const std::string name = atomic + operation;
      text += redirect("__tsan_" + name, name);
    }
  }
  for (const std::string unused : {"init", "vptr_read", "vptr_update", "atomic_signal_fence"}) {
    text += redirect("__tsan_" + unused, "nothing");
  }
  return text + redirect("__tsan_read_range", "read_range") +
         redirect("__tsan_write_range", "write_range") +
         redirect("__tsan_atomic_thread_fence", "fence") +
         "asm(\".set __tsan_memcpy, memcpy\\n"
         ".set __tsan_memmove, memmove\\n.set __tsan_memset, memset\");\n";
}

}  // namespace

instrumentation choose_instrumentation(const source& code, bool is_for_a_debugger) {
  instrumentation result{{"-fno-lto", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls",
                          "-fstack-clash-protection"},
                         '\n' + redirect("__sanitizer_cov_trace_pc", "block")};
  const auto add = [&](std::initializer_list<const char*> flags) {
    result.flags.insert(result.flags.end(), flags);
  };
  add({is_clang ? "-fsanitize-coverage=bb,no-prune,trace-pc" : "-fsanitize-coverage=trace-pc"});
  const host_libraries libraries(code);
  // Clang has no switches for the passes that copy and move blocks.
  if (is_clang || is_for_a_debugger || has_device_destructor(code, libraries)) {
    add({"-O0"});
  } else {
    add({"-O1", "-finline-functions", "-finline-small-functions",
         "--param=max-inline-insns-auto=60", "-fno-reorder-blocks", "-fno-thread-jumps",
         "-fno-tree-dominator-opts", "-fno-crossjumping", "-fno-tree-ch",
         "-fno-guess-branch-probability", "-fno-shrink-wrap", "-fno-tree-loop-optimize",
         "-fno-unroll-loops"});
  }

  // Only ThreadSanitizer's hooks tell which accesses are volatile. Its library is not used.
  if (uses_volatile(code, libraries)) {
    add({"-fno-sanitize=address,leak", "-fsanitize=thread"});
    if (is_clang) {
      add({"-mllvm", "-tsan-distinguish-volatile", "-fno-sanitize-thread-atomics",
           "-fno-sanitize-thread-func-entry-exit"});
    } else {
      add({"--param=tsan-distinguish-volatile=1", "--param=tsan-instrument-func-entry-exit=0"});
    }
    result.epilogue += redirect_access_hooks();
  }
  return result;
}

}  // namespace warp::sim::rewrite
