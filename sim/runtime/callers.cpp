#include "callers.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "reports.h"

namespace warpsafe_sim {
namespace {

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char letter : text) {
    word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return word + '\'';
}

/// binutils' addr2line prints file:line for a call, and for each call that was inlined around it.
std::string lookup_command(const std::vector<std::uintptr_t>& addresses) {
  std::string command;
  const link_map* previous = nullptr;
  for (const std::uintptr_t address : addresses) {
    Dl_info symbol{};
    link_map* object = nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (dladdr1(reinterpret_cast<void*>(address), &symbol, reinterpret_cast<void**>(&object),
                RTLD_DL_LINKMAP) == 0 ||
        object == nullptr) {
      continue;
    }
    if (object != previous) {
      const std::string program = format("/proc/%d/exe", getpid());
      command +=
          "\naddr2line -i -e " + shell_word(*object->l_name != '\0' ? object->l_name : program);
      previous = object;
    }
    command += format(" %#" PRIxPTR, address - 1 - object->l_addr);
  }
  return command;
}

}  // namespace

std::string describe_callers(const std::vector<std::uintptr_t>& addresses, call_site site) {
  // NOLINTNEXTLINE(bugprone-command-processor): the one variable word is quoted.
  std::FILE* const lines = popen(lookup_command(addresses).c_str(), "r");
  if (lines == nullptr) {
    return {};
  }
  const char* const slash = std::strrchr(site.file, '/');
  const std::string start = format("/%s:%d", slash != nullptr ? slash + 1 : site.file, site.line);
  std::string text;
  bool is_past_site = false;
  bool is_past_kernel = false;
  char buffer[4096];
  while (std::fgets(buffer, sizeof buffer, lines) != nullptr) {
    std::string line(buffer, std::strcspn(buffer, "\n"));
    line = line.substr(0, line.find(" (discriminator"));
    is_past_kernel = is_past_kernel || line.find("/sim/translated.h:") != std::string::npos;
    if (is_past_site && !is_past_kernel && line.front() != '?') {
      text += "  from:     " + line + '\n';
    }
    is_past_site =
        is_past_site || (line.size() >= start.size() &&
                         line.compare(line.size() - start.size(), start.size(), start) == 0);
  }
  pclose(lines);
  return text;
}

}  // namespace warpsafe_sim
