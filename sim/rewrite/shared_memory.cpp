// The declaration stays, under other names, so that the compiler works out types and alignments:
//   __shared__ T a[N];
// becomes
//   static T warpsafe_a[N]; static thread_local auto& a = shared_variable<decltype(warpsafe_a)>(…);
// A thread_local needs no capture and can stand at file scope, like the original.
#include <algorithm>
#include <set>

#include "passes.h"

namespace warp::sim::rewrite {
namespace {

[[noreturn]] void refuse_declaration(const source& code, int at) {
  code.refuse(at, "__shared__ TYPE NAME[SIZE], ...; with no initialiser",
              "give the variable a name, and a complicated type an alias");
}

/// As opposed to a namespace or an `extern "C"`.
bool opens_block(const source& code, int brace) {
  int before = brace - 1;
  while (code.is(before, "::") || (code.is_word(before) && !code.is(before, "namespace"))) {
    --before;
  }
  return !code.is(before, "namespace") && !code.is(brace - 2, "extern");
}

int declaration_start(const source& code, int at) {
  while (at > 0 && !code.is_any(at - 1, {";", "{", "}", ":"}) &&
         (!code.is(at - 1, ")") ||
          code.is_any(code.partner(at - 1) - 1, {"__attribute__", "alignas", "decltype"}))) {
    at = code.partner(at - 1) < at - 1 ? code.partner(at - 1) : at - 1;
  }
  return at;
}

std::vector<int> declared_names(const source& code, range declaration) {
  std::vector<int> names;
  int name = 0;
  int angles = 0;
  for (int at = declaration.first; at <= declaration.last; at = code.next(at)) {
    angles += int{code.is(at, "<")} - int{code.is(at, ">")};
    if (at == declaration.last || (angles == 0 && code.is(at, ","))) {
      if (name == 0 || angles != 0) {
        refuse_declaration(code, at);
      }
      names.push_back(name);
      name = 0;
    } else if (angles != 0) {
      continue;
    } else if (code.is(at, "=")) {
      refuse_declaration(code, at);
    } else if (code.is_any(at, {"__attribute__", "alignas", "decltype"})) {
      ++at;
    } else if (code.is_any(at, {"{", "("})) {
      name = 0;
    } else if (code.is_word(at)) {
      name = at;
    }
  }
  return names;
}

/// The same for each opening of one namespace, and different for each block.
std::string scope_name(const source& code, const std::vector<int>& open_braces) {
  std::string name;
  for (const int brace : open_braces) {
    name.append(opens_block(code, brace) ? std::to_string(brace) : code[brace - 1]).append("::");
  }
  return name;
}

/// Each variable's name, with the token at which its scope ends.
using visible_names = std::map<std::string_view, int>;

/// The last token of what starts at `at`, if that is just a __shared__ variable's name; else 0.
int shared_name(const source& code, int at, const visible_names& visible) {
  while (code.is(at, "::") || (code.is_word(at) && code.is(at + 1, "::"))) {
    ++at;
  }
  const auto found = visible.find(code[at]);
  const bool is_shared = found != visible.end() && at < found->second;
  return is_shared && code.is_any(at + 1, {")", "}", ";", ","}) ? at : 0;
}

/// The reference must not show through decltype.
void translate_decltype(source& code, int at, const visible_names& visible) {
  if (const int name = shared_name(code, at + 2, visible); name != 0 && code.is(name + 1, ")")) {
    std::string model;
    for (int part = at + 2; part < name; ++part) {
      model += code[part];
    }
    code.insert_before(at, " ::warpsafe_sim::as_declared<");
    code.insert_after(name + 1,
                      ", decltype(" + model.append("warpsafe_shared_").append(code[name]) + ")>");
  }
}

/// Adds where each initialiser or result starts from which the decltype(auto) at `at` deduces.
void find_deductions(const source& code, int at, std::set<int>& starts) {
  if (code.is_name(at + 4) && code.is_any(at + 5, {"(", "{"})) {
    starts.insert(at + 6);
  }
  for (; at < code.size() && code.partner(at) >= at && !code.is_any(at, {";", "{"});
       at = code.next(at)) {
    if (code.is(at, "=")) {
      starts.insert(at + 1);
    }
  }
  for (int inside = at; code.is(at, "{") && inside < code.partner(at); ++inside) {
    if (code.is(inside, "return")) {
      starts.insert(inside + 1);
    }
  }
}

void translate_declaration(source& code, int marker, const std::vector<int>& open_braces,
                           std::set<std::string>& declared, visible_names& visible) {
  const bool is_local = !open_braces.empty() && opens_block(code, open_braces.back());
  const range declaration{declaration_start(code, marker), code.find({marker, code.size()}, ";")};
  if (declaration.last == code.size()) {
    refuse_declaration(code, marker);
  }
  bool is_dynamic = false;
  std::string alignment;
  for (int at = declaration.first; at < declaration.last; at = code.next(at)) {
    is_dynamic = is_dynamic || code.is(at, "extern");
    if (code.is_any(at, {"extern", "static", "__device__"})) {
      code.replace(at, "");
    } else if (code.is(at, "alignas")) {  // nvcc takes it in more places than C++ does.
      alignment += code.cut({at, code.next(at + 1)}) + ' ';
    }
  }
  code.replace(marker, "static");

  const std::vector<int> names = declared_names(code, declaration);
  if (is_dynamic && names.size() == 1 &&
      !declared.insert(scope_name(code, open_braces).append(code[names[0]])).second) {
    code.cut(declaration);  // An extern declaration may be repeated.
    return;
  }
  code.insert_before(declaration.first, alignment);
  for (const int at : names) {
    const std::string name(code[at]);
    const std::string model = "warpsafe_shared_" + name;
    code.replace(at, model);
    int& scope_end = visible[code[at]];
    scope_end = std::max(scope_end, is_local ? code.partner(open_braces.back()) : code.size());
    if (is_dynamic && code.is(at + 1, "[") && code.is(at + 2, "]")) {
      code.insert_after(at + 1, "1");
    }
    std::string text = " [[maybe_unused]] static thread_local auto& " + name;
    if (is_dynamic) {
      text += " = ::warpsafe_sim::dynamic_shared_array<decltype(" + model + ")>();";
    } else {
      text += " = ::warpsafe_sim::shared_variable<decltype(" + model + ")>(\"";
      text += name + "\", __alignof__(";
      text += model + (is_local ? "), true);" : "), false);");
    }
    if (is_local && !is_dynamic) {
      text +=
          " ::warpsafe_sim::claim_shared(reinterpret_cast<::std::uintptr_t>(__builtin_addressof(" +
          name + ")));";
    }
    code.insert_after(declaration.last, text);
  }
}

}  // namespace

void translate_shared_memory(source& code) {
  std::vector<int> open_braces;
  std::set<std::string> declared;
  visible_names visible;
  std::set<int> deductions;
  for (int at = 0; at < code.size(); ++at) {
    if (deductions.count(at) != 0 && shared_name(code, at, visible) != 0) {
      code.refuse(at, "no decltype(auto) of a __shared__ variable", "write auto, or the type");
    } else if (code.is(at, "{")) {
      open_braces.push_back(at);
    } else if (code.is(at, "}")) {
      open_braces.pop_back();
    } else if (code.is(at, "__shared__")) {
      translate_declaration(code, at, open_braces, declared, visible);
    } else if (code.is_attribute(at, {"shared"})) {  // A host compiler would ignore it.
      code.refuse(at, "__shared__", "write that for the attribute");
    } else if (code.is(at, "decltype") && code.is(at + 2, "auto") && code.is(at + 3, ")")) {
      find_deductions(code, at, deductions);
    } else if (code.is_any(at, {"decltype", "__decltype"})) {
      translate_decltype(code, at, visible);
    }
  }
}

}  // namespace warp::sim::rewrite
