#include "run/machine/comgr.h"

#include <dlfcn.h>

#include <filesystem>

#include "run/text.h"

namespace warp::detail::run {
namespace {

[[noreturn]] void refuse(const std::string& found) {
  throw report::refusal({.kind = "rocm",
                         .summary = "ROCm's code object manager failed",
                         .expected = comgr_library_name() + ", from ROCm 6.4 or later",
                         .found = found,
                         .remedy = "install ROCm's comgr, or put its folder in LD_LIBRARY_PATH"});
}

/// It is loaded late because every child process gets the runner, and few of them need LLVM.
template <class Function, class... Arguments>
amd_comgr_status_t call(const char* name, Arguments... arguments) {
  static void* const library = dlopen(comgr_library_name().c_str(), RTLD_NOW);
  void* const function = library != nullptr ? dlsym(library, name) : nullptr;
  if (function == nullptr) {
    refuse(library != nullptr ? concat("no function ", name) : "none");
  }
  return reinterpret_cast<Function*>(function)(arguments...);
}

#define WARPSAFE_COMGR(name, ...) call<decltype(name)>(#name, __VA_ARGS__)

void must(amd_comgr_status_t status, const std::string& what) {
  if (status != AMD_COMGR_STATUS_SUCCESS) {
    refuse("it cannot " + what);
  }
}

struct decoding {
  u64 limit;
  std::string text;
};

u64 read_code(u64 from, char* to, u64 size, void* state) {
  const u64 available = std::min(size, static_cast<decoding*>(state)->limit - from);
  std::memcpy(to, pointer_to(from), available);
  return available;
}

void keep_instruction(const char* text, void* state) {
  std::string_view trimmed = text;
  trimmed.remove_prefix(std::min(trimmed.find_first_not_of(" \t"), trimmed.size()));
  static_cast<decoding*>(state)->text = trimmed;
}

void ignore_annotation(u64 /*address*/, void* /*state*/) {}

void keep_symbols(const char* text, void* all) { *static_cast<std::string*>(all) += text; }

/// Takes ":123" from the end.
std::optional<int> strip_number(std::string_view& text) {
  const std::size_t colon = text.rfind(':');
  const std::optional<int> number =
      colon == std::string_view::npos ? std::nullopt : parse_number<int>(text.substr(colon + 1));
  text = number ? text.substr(0, colon) : text;
  return number;
}

/// The symbolizer prints "function at file:line:column" for each frame.
void append_frames(std::string_view text, std::vector<source_frame>& frames) {
  constexpr std::string_view joint = " at ";
  for (std::string_view line : split(text, "\n")) {
    strip_prefix(line, " (inlined by) ");
    const int last = strip_number(line).value_or(0);
    const int number = strip_number(line).value_or(last);
    const std::size_t at = line.find(joint);
    const std::string_view file =
        at == std::string_view::npos ? "??" : line.substr(at + joint.size());
    frames.push_back(
        {.function = std::string(line.substr(0, at)),
         .file = file == "??" ? "" : std::filesystem::path(file).lexically_normal().string(),
         .line = number});
  }
}

}  // namespace

std::string demangled(const std::string& name) {
  if (!name.starts_with("_Z")) {
    return name;
  }
  amd_comgr_data_t mangled{};
  amd_comgr_data_t readable{};
  std::size_t size = 0;
  const std::string job = "demangle a name";
  must(WARPSAFE_COMGR(amd_comgr_create_data, AMD_COMGR_DATA_KIND_BYTES, &mangled), job);
  must(WARPSAFE_COMGR(amd_comgr_set_data, mangled, name.size(), name.data()), job);
  must(WARPSAFE_COMGR(amd_comgr_demangle_symbol_name, mangled, &readable), job);
  must(WARPSAFE_COMGR(amd_comgr_get_data, readable, &size, nullptr), job);
  std::string text(size, '\0');
  must(WARPSAFE_COMGR(amd_comgr_get_data, readable, &size, text.data()), job);
  WARPSAFE_COMGR(amd_comgr_release_data, mangled);
  WARPSAFE_COMGR(amd_comgr_release_data, readable);
  return text;
}

disassembler::disassembler(const target& device) {
  const std::string isa = concat(isa_prefix, device.id());
  must(WARPSAFE_COMGR(amd_comgr_create_disassembly_info, isa.c_str(), read_code, keep_instruction,
                      ignore_annotation, &handle_),
       "disassemble for " + device.chip);
}

disassembler::line disassembler::decode(u64 address, u64 limit) {
  const std::scoped_lock lock(mutex_);
  decoding state{.limit = limit, .text = ""};
  u64 size = 0;
  if (WARPSAFE_COMGR(amd_comgr_disassemble_instruction, handle_, address, &state, &size) !=
      AMD_COMGR_STATUS_SUCCESS) {
    return {};
  }
  return {.text = std::move(state.text), .size = size};
}

symbolizer::symbolizer(std::string_view elf) {
  must(WARPSAFE_COMGR(amd_comgr_create_data, AMD_COMGR_DATA_KIND_EXECUTABLE, &data_), "hold data");
  must(WARPSAFE_COMGR(amd_comgr_set_data, data_, elf.size(), elf.data()), "hold data");
  must(WARPSAFE_COMGR(amd_comgr_create_symbolizer_info, data_, keep_symbols, &handle_),
       "read the code object's symbols");
}

// NOLINTNEXTLINE(bugprone-exception-escape): the library was found when this was made.
symbolizer::~symbolizer() {
  WARPSAFE_COMGR(amd_comgr_destroy_symbolizer_info, handle_);
  WARPSAFE_COMGR(amd_comgr_release_data, data_);
}

std::vector<source_frame> symbolizer::frames_at(const std::vector<u64>& offsets) {
  std::vector<source_frame> frames;
  for (const u64 offset : offsets) {
    std::string text;
    must(WARPSAFE_COMGR(amd_comgr_symbolize, handle_, offset, true, &text), "find a source line");
    append_frames(text, frames);
  }
  return frames;
}

}  // namespace warp::detail::run
