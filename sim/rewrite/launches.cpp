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
  code.replace(open, "(::warpsafe_sim::pending_launch(");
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

struct function {
  std::string_view name;
  int body = 0;  ///< Its `{`, or 0 if this only declares the function.
};

function read_kernel(const source& code, int marker) {
  function found;
  for (int at = marker; at < code.size() && code.partner(at) >= at && !code.is_any(at, {";", "="});
       at = code.next(at)) {
    if (code.is(at, "(") && found.name.empty()) {
      const int name = code.before_template_arguments(at - 1);
      if (code.is_name(name) && !code.is_any(name, {"__attribute__", "__launch_bounds__", "alignas",
                                                    "decltype", "sizeof"})) {
        found.name = code[name];
      }
    } else if (code.is(at, "{") && !found.name.empty()) {
      found.body = at;
      break;
    }
  }
  return found;
}

void translate_kernel(source& code, int marker) {
  const function kernel = read_kernel(code, marker);
  if (kernel.body == 0) {
    return;
  }
  int start = marker;
  while (start > 0 && !code.is_any(start - 1, {";", "{", "}"})) {
    --start;
  }
  std::string bounds = "()";
  if (const int at = code.find({start, kernel.body}, "__launch_bounds__"); at != kernel.body) {
    bounds = code.cut({at + 1, code.next(at + 1)});
  }
  const int end = code.partner(kernel.body);
  code.insert_before(kernel.body,
                     "{ ::warpsafe_sim::kernel_body(::warpsafe_sim::kernel_facts("
                     "__PRETTY_FUNCTION__).bounds" +
                         bounds + ", [=]() mutable ");
  code.insert_after(end, "); }");
  for (int at = kernel.body; at < end; ++at) {
    if (code.is_any(at, {"__func__", "__FUNCTION__"})) {
      code.replace(at, '"' + std::string(kernel.name) + '"');
    } else if (is_triple(code, at, "<") && !code.is(at - 1, "operator")) {
      code.refuse(at, "a launch from host code", "HIP has no launches from inside a kernel");
    }
  }
}

}  // namespace

void translate_launches(source& code) {
  int barriers_in_line = 0;
  for (int at = 0; at < code.size(); ++at) {
    barriers_in_line = at > 0 && code.line(at) == code.line(at - 1) ? barriers_in_line : 0;
    if (is_triple(code, at, "<") && !code.is(at - 1, "operator")) {
      translate_launch(code, at);
    } else if (code.is(at, "__global__")) {
      translate_kernel(code, at);
      code.replace(at, "");
    } else if (code.is(at, "__device__") || code.is(at, "__host__")) {
      code.replace(at, "");
    } else if (code.is(at, "__syncthreads") && code.is(at + 2, ")") && barriers_in_line++ != 0) {
      code.insert_after(at + 1, "::warpsafe_sim::call_site::here().numbered(" +
                                    std::to_string(barriers_in_line) + ')');
    } else if (code.is(at, "hipLaunchKernel") && code.is(at + 1, "(")) {
      remove_cast(code, at + 2);
    } else if (code.is(at, "__forceinline__")) {
      code.replace(at, is_declared_inline(code, at) ? "" : "inline");
    } else if (code.is(at, "__launch_bounds__") && code.is(at + 1, "(")) {
      code.cut({at, code.next(at + 1)});
    } else if (code.is_attribute(at, {"host", "device", "optimize", "__optimize__"})) {
      // AMD's compiler ignores `optimize` too, after which g++ would reorder the blocks.
      code.cut({at, code.is(at + 1, "(") ? code.next(at + 1) : at + 1});
      code.replace(at, "unused");
    }
  }
}

}  // namespace warp::sim::rewrite
