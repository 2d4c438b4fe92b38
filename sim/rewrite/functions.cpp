#include "functions.h"

namespace warp::sim::rewrite {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  bool found = false;
  for (const std::string_view prefix : prefixes) {
    found = found || name.substr(0, prefix.size()) == prefix;
  }
  return found;
}

/// What <sim/collectives.h> declares.
bool is_collective(std::string_view name) {
  return starts_with_any(name, {"__shfl", "__ballot", "__any", "__all", "__activemask", "__match_",
                                "__reduce_", "__sync", "__lanemask_", "__threadfence_block",
                                "__nanosleep", "__trap", "__builtin_amdgcn_"});
}

/// Reads on from a __device__ or __global__. A variable gives a function without a name.
function read_function(const source& code, int marker) {
  function found{{}, marker, 0, code.is(marker, "__global__")};
  bool in_initialisers = false;
  for (int at = marker; at < code.size() && code.partner(at) >= at; at = code.next(at)) {
    if (code.is(at, "operator") && found.name.empty()) {
      found.name = code[at];
      at = code.find({at, code.size()}, "(");
      if (at == code.size()) {
        break;
      }
    } else if (code.is(at, "(") && found.name.empty()) {
      const int name = code.before_template_arguments(at - 1);
      if (code.is_name(name) && !code.is_any(name, {"__attribute__", "__launch_bounds__", "alignas",
                                                    "decltype", "sizeof", "__device__"})) {
        found.name = code[name];
      }
    } else if (code.is_any(at, {";", "="})) {
      break;
    } else if (code.is(at, ":")) {
      in_initialisers = true;
    } else if (code.is(at, "{") && !found.name.empty() &&
               (!in_initialisers || code.is_any(at - 1, {")", "}", "..."}))) {
      found.body = at;
      break;
    }
  }
  return found;
}

}  // namespace

int lambda_body(const source& code, int at) {
  if (!code.is(at, "[") || code.is(at + 1, "[") || code.is_name(at - 1) ||
      code.is_any(at - 1, {"]", "[", ">"}) ||
      !code.is_any(code.next(at), {"(", "{", "<", "mutable", "__device__", "__host__"})) {
    return 0;
  }
  // `new T*[n]{...}` and `f(x)[i](y)` look alike, but hold no capture list.
  if (code.is_any(at - 1, {")", "*"}) && !code.is_any(at + 1, {"]", "&", "="})) {
    return 0;
  }
  for (at = code.next(at); at < code.size() && code.partner(at) >= at; at = code.next(at)) {
    if (code.is_any(at, {"{", ";"})) {
      return code.is(at, "{") ? at : 0;
    }
  }
  return 0;
}

std::vector<function> find_device_functions(const source& code) {
  std::vector<function> functions;
  for (int at = 0; at < code.size(); ++at) {
    if (!code.is(at, "__device__") && !code.is(at, "__global__")) {
      continue;
    }
    const int before = code.is(at - 1, "__host__") ? at - 2 : at - 1;
    if (const int body = code.is(before, "]") ? lambda_body(code, code.partner(before)) : 0) {
      functions.push_back({{}, at, body, false});
    } else if (const function found = read_function(code, at); !found.name.empty()) {
      functions.push_back(found);
    }
  }
  return functions;
}

call_graph::call_graph(const source& code, const std::vector<function>& functions) : code_(code) {
  for (const function& each : functions) {
    if (each.body != 0) {
      defined_.insert(each.name);
    }
  }
  for (const function& each : functions) {
    if (defined_.count(each.name) == 0) {
      possible_.insert(each.name);
    }
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (const function& each : functions) {
      if (each.body == 0 || each.is_kernel || each.name.empty()) {
        continue;
      }
      const range body{each.body, code.partner(each.body)};
      if (sure_.count(each.name) == 0 && surely_converges(body)) {
        grew = sure_.insert(each.name).second;
      }
      if (possible_.count(each.name) == 0 && may_converge(body, {each.head, body.last})) {
        grew = possible_.insert(each.name).second;
      }
    }
  }
}

bool call_graph::surely_converges(int at) const {
  if (!code_.is(at, "(")) {
    return false;
  }
  const int name = code_.before_template_arguments(at - 1);
  return is_collective(code_[name]) ||
         (sure_.count(code_[name]) != 0 && !code_.is(name, "operator"));
}

bool call_graph::surely_converges(range tokens) const {
  for (int at = tokens.first; at < tokens.last; ++at) {
    if (surely_converges(at)) {
      return true;
    }
  }
  return false;
}

bool call_graph::may_converge(range tokens, range scope) const {
  for (int at = tokens.first; at < tokens.last; ++at) {
    if (code_.is(at, "volatile")) {
      return true;
    }
  }
  return count_doubtful_calls(tokens, scope) != 0;
}

int call_graph::count_doubtful_calls(range tokens, range scope) const {
  int count = 0;
  for (int at = tokens.first; at < tokens.last; ++at) {
    count += code_.is(at, "(") && !is_harmless_call(at, scope) ? 1 : 0;
  }
  return count;
}

bool call_graph::is_harmless_call(int at, range scope) const {
  const int callee = code_.before_template_arguments(at - 1);
  if (!code_.is_name(callee)) {
    return !code_.is_any(callee, {")", "]", "}"});
  }
  const std::string_view name = code_[callee];
  if (is_collective(name) || possible_.count(name) != 0 || starts_with_any(name, {"atomic"})) {
    return false;
  }
  if (code_.is_any(callee, {"sizeof", "alignof", "decltype", "static_assert", "static_cast", "void",
                            "reinterpret_cast", "const_cast", "int", "unsigned", "float", "double",
                            "fmaf", "fmaxf", "fminf", "fabsf", "sqrtf", "expf"})) {
    return true;
  }
  if (defined_.count(name) == 0) {
    return starts_with_any(name, {"__"});
  }
  // A variable of the same name could be any functor.
  for (int use = scope.first; use < scope.last; ++use) {
    if (code_[use] == name && !code_.is_any(use + 1, {"(", "<"})) {
      return false;
    }
  }
  return true;
}

}  // namespace warp::sim::rewrite
