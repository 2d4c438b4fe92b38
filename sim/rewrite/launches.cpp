#include "passes.h"

namespace warp::sim::rewrite {
namespace {

bool is_triple(const source& code, int at, const char* bracket) {
  return code.is(at, bracket) && code.is(at + 1, bracket) && code.is(at + 2, bracket);
}

void translate_launch(source& code, int open) {
  int close = open + 3;
  while (!is_triple(code, close, ">") || !code.is(close + 3, "(")) {
    if (close >= code.size() || code.is(close, ";") || code.partner(close) < close) {
      code.refuse(close, "kernel<<<grid, block>>>(arguments)", "complete the launch");
    }
    close = code.next(close);
  }
  const std::string kernel = code.cut({code.postfix_start(open - 1), open});
  code.cut({open, open + 3});
  code.replace(open, "(::warp::sim::detail::pending_launch(");
  code.cut({close, close + 3});
  code.replace(close, "), " + kernel);
  code.insert_after(code.partner(close + 3), ")");
}

/// hipLaunchKernel needs the kernel's type, which the customary cast to `void*` would hide.
void remove_cast(source& code, int at) {
  const bool is_named = code.is(at, "reinterpret_cast");
  const int type = is_named ? at + 2 : at + 1;
  int end = type;
  while (code.is_any(end, {"const", "void"})) {
    ++end;
  }
  if (end > type && code.is(end, "*") && code.is(end + 1, is_named ? ">" : ")")) {
    code.cut({at, end + 2});
  }
}

/// Unlike GPU compilers, g++ refuses a second `inline`.
bool is_declared_inline(const source& code, int at) {
  while (code.is_word(at - 1)) {
    --at;
  }
  while (code.is_word(at) && !code.is_any(at, {"inline", "__inline", "__inline__"})) {
    ++at;
  }
  return code.is_word(at);
}

void translate_kernel(source& code, const function& kernel) {
  int start = kernel.head;
  while (start > 0 && !code.is_any(start - 1, {";", "{", "}"})) {
    --start;
  }
  std::string bounds = "()";
  if (const int at = code.find({start, kernel.body}, "__launch_bounds__"); at != kernel.body) {
    bounds = code.cut({at + 1, code.next(at + 1)});
  }
  const int end = code.partner(kernel.body);
  code.insert_before(kernel.body,
                     "{ ::warp::sim::detail::kernel_body(::warp::sim::detail::kernel_facts("
                     "__PRETTY_FUNCTION__).bounds" +
                         bounds + ", [=]() mutable ");
  code.insert_after(end, "); }");
  for (int at = kernel.body; at < end; ++at) {
    if (code.is_any(at, {"__func__", "__FUNCTION__"})) {
      code.replace(at, '"' + std::string(kernel.name) + '"');
    }
  }
}

}  // namespace

void translate_launches(source& code, const std::vector<function>& functions) {
  for (int at = 0; at < code.size(); ++at) {
    if (is_triple(code, at, "<") && !code.is(at - 1, "operator")) {
      for (const function& each : functions) {
        if (each.is_kernel && each.body != 0 && each.body < at && at < code.partner(each.body)) {
          code.refuse(at, "a launch from host code", "HIP has no launches from inside a kernel");
        }
      }
      translate_launch(code, at);
    } else if (code.is(at, "__device__") || code.is(at, "__global__") || code.is(at, "__host__")) {
      code.replace(at, "");
    } else if (code.is(at, "hipLaunchKernel") && code.is(at + 1, "(")) {
      remove_cast(code, at + 2);
    } else if (code.is(at, "__forceinline__")) {
      code.replace(at, is_declared_inline(code, at) ? "" : "inline");
    } else if (code.is(at, "__launch_bounds__") && code.is(at + 1, "(")) {
      code.cut({at, code.next(at + 1)});
    } else if (code.is(at, "__attribute__") && code.is_any(at + 3, {"host", "device"}) &&
               code.is(at + 4, ")")) {
      code.replace(at + 3, "");
    }
  }
  for (const function& each : functions) {
    if (each.is_kernel && each.body != 0) {
      translate_kernel(code, each);
    }
  }
}

}  // namespace warp::sim::rewrite
